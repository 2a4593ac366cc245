# Serves lag for Prometheus to scrape, at http://127.0.0.1:8889/metrics, through a pipeline to which you can add processors.
# If you need none, direct.yaml serves the same series for a fraction of the memory and CPU.
#
#   KAFKA_BROKERS=kafka-1:9092,kafka-2:9092 otelcol-kafkalag --config prometheus.yaml
#
# Set METRICS_ENDPOINT to an address that Prometheus can reach if it runs on another host.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    # The exporter takes about 25 MiB for each 1,000 commits. For a larger cluster use direct.yaml.
    max_partitions: ${env:MAX_PARTITIONS:-20000}
    storage: file_storage

exporters:
  prometheus:
    endpoint: ${env:METRICS_ENDPOINT:-127.0.0.1:8889}
    # The scope's version would be a label, and every upgrade would start new series.
    without_scope_info: true

extensions:
  # Keeps habits and incidents through a restart. The folder must exist. If it cannot be written, the receiver runs without.
  file_storage:
    directory: ${env:STORAGE_DIR:-.}
    fsync: true

service:
  extensions: [file_storage]
  pipelines:
    metrics:
      receivers: [kafka_lag]
      exporters: [prometheus]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:TELEMETRY_PORT:-8888}
