# Like prometheus.yaml, but with no series by partition, for backends that charge by the series.
#
# Most of the shipped alerts need status. It, owner and lost exist only for partitions in trouble, so they cost little to
# keep. Without time_lag, a group that falls behind gives a warning and no page.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    # What the exporter can hold: see docs/performance.md before you raise it.
    max_partitions: ${env:MAX_PARTITIONS:-50000}
    metrics:
      kafka.consumer_group.lag: {enabled: false}
      kafka.consumer_group.time_lag: {enabled: false}
      kafka.consumer_group.drain_time: {enabled: false}
      kafka.consumer_group.status: {enabled: false}
      kafka.consumer_group.owner: {enabled: false}
      kafka.consumer_group.lost: {enabled: false}

exporters:
  prometheus:
    endpoint: ${env:METRICS_ENDPOINT:-127.0.0.1:8889}
    without_scope_info: true

service:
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
