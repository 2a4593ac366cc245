# Like prometheus.yaml, but with no series by partition, for backends that charge by the series.
#
# Every shipped alert works with it. They name partitions, owners and offsets only with status, owner and stuck_offset,
# which exist only for partitions in trouble, and so cost little to keep.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    # What the exporter can hold: see docs/operations.md before you raise it.
    max_partitions: ${env:MAX_PARTITIONS:-50000}
    storage: file_storage
    metrics:
      kafka.consumer_group.lag: {enabled: false}
      kafka.consumer_group.time_lag: {enabled: false}
      kafka.consumer_group.drain_time: {enabled: false}
      kafka.consumer_group.status: {enabled: false}
      kafka.consumer_group.owner: {enabled: false}
      kafka.consumer_group.stuck_offset: {enabled: false}
      kafka.consumer_group.lost: {enabled: false}

exporters:
  prometheus:
    endpoint: ${env:METRICS_ENDPOINT:-127.0.0.1:8889}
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
