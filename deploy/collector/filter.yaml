# Like prometheus.yaml, but serves only the groups whose names start with "payments-".
#
# A filter suits one receiver that feeds several pipelines. To leave groups out everywhere, use the receiver's
# group_match, which also spares the brokers the requests.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    # What the exporter can hold: see docs/operations.md before you raise it.
    max_partitions: ${env:MAX_PARTITIONS:-20000}
    storage: file_storage

processors:
  filter/payments:
    # Matching points are dropped. Those with no group stay: they say whether the rest can be trusted.
    metric_conditions:
      - datapoint.attributes["group"] != nil and not IsMatch(datapoint.attributes["group"], "^payments-")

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
      processors: [filter/payments]
      exporters: [prometheus]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:TELEMETRY_PORT:-8888}
