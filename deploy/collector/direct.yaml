# Serves lag for Prometheus to scrape, at http://127.0.0.1:8889/metrics, straight from the receiver.
#
#   KAFKA_BROKERS=kafka-1:9092,kafka-2:9092 otelcol-kafkalag --config direct.yaml
#
# Set METRICS_ENDPOINT to an address that Prometheus can reach if it runs on another host. Only /metrics is served there.
# The series are those of prometheus.yaml, for a fraction of its memory and CPU, but they pass no processors.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    storage: file_storage
    prometheus:
      endpoint: ${env:METRICS_ENDPOINT:-127.0.0.1:8889}

exporters:
  nop:

extensions:
  # Keeps habits and incidents through a restart. The folder must exist. If it cannot be written, the receiver runs without.
  file_storage:
    directory: ${env:STORAGE_DIR:-.}
    fsync: true

service:
  extensions: [file_storage]
  pipelines:
    # A receiver runs only in a pipeline. In this one it makes no OTLP points. Name another exporter to send its events on.
    logs:
      receivers: [kafka_lag]
      exporters: [nop]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:TELEMETRY_PORT:-8888}
