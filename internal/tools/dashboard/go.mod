module github.com/kafkalagreceiver/kafkalagreceiver/internal/tools/dashboard

go 1.26.0

require (
	github.com/grafana/grafana-foundation-sdk/go v0.0.22
	github.com/kafkalagreceiver/kafkalagreceiver v0.0.0
)

replace github.com/kafkalagreceiver/kafkalagreceiver => ../../..
