// Package kafkalagreceiver is an OpenTelemetry Collector receiver, of type kafka_lag, that reports how far Kafka consumer
// groups are behind, for how long, and whether they are stuck or just slow. [NewFactory] is its entry point.
package kafkalagreceiver
