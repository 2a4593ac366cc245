// The modules whose CustomResourceDefinitions the chart's tests install. Only their YAML files are read, so go mod tidy
// would drop them. After changing a version, run go mod download with the module's path.
module github.com/kafkalagreceiver/kafkalagreceiver/internal/tools/crds

go 1.26.3

require (
	github.com/kedacore/keda/v2 v2.20.1
	github.com/open-telemetry/opentelemetry-operator v0.165.0
	github.com/prometheus-operator/prometheus-operator v0.94.1
)
