# Pushes lag and events to an OTLP backend, over gRPC with TLS:
#
#   KAFKA_BROKERS=kafka-1:9092 OTLP_GRPC_ENDPOINT=backend:4317 otelcol-kafkalag --config otlp.yaml
#
# Add OTLP_GRPC_INSECURE=true for plaintext. For HTTP, set OTLP_EXPORTER=otlp_http and OTLP_HTTP_ENDPOINT to a URL.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    # Only a few groups' points are in memory at a time. Delete this if you add a processor that aggregates across groups.
    split_scrapes: true
    storage: file_storage

processors:
  # Backends file telemetry under its service, and some refuse or hide what has none.
  transform/service:
    metric_statements: &name
      - set(resource.attributes["service.name"], "${env:OTEL_SERVICE_NAME:-kafka-lag}")
    log_statements: *name

exporters:
  otlp_grpc:
    endpoint: ${env:OTLP_GRPC_ENDPOINT:-127.0.0.1:4317}
    tls:
      insecure: ${env:OTLP_GRPC_INSECURE:-false}
    sending_queue: &queue
      # After an outage a scrape enters the queue whole or not at all, so this must exceed its series (docs/operations.md). That holds for
      # 150,000 commits of any kind, and for 500,000 healthy ones on topics of 10 partitions. It also bounds memory
      # while the backend is down: lower it for a small cluster.
      sizer: items
      queue_size: 3000000
      # One request at a time, since a backend drops a point that is older than the last of its series.
      num_consumers: 1
      # A gRPC server drops a message above 4 MiB. 2500 points stay under that with the longest names that the receiver sends.
      # With a min_size, the end of a scrape would be held back, and could overtake its start.
      batch:
        sizer: items
        min_size: 0
        max_size: 2500
    # Never give a scrape up: it may be the one that ends a series.
    retry_on_failure: &retry
      max_elapsed_time: 0s
  otlp_http:
    endpoint: ${env:OTLP_HTTP_ENDPOINT:-http://127.0.0.1:4318}
    sending_queue: *queue
    retry_on_failure: *retry
    # At the default level, gzip is a third of all that the collector does.
    compression_params: {level: 1}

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
      processors: [transform/service]
      exporters: ["${env:OTLP_EXPORTER:-otlp_grpc}"]
    # Events. A backend that takes no logs refuses them, which costs a line in the collector's log and no metrics.
    logs:
      receivers: [kafka_lag]
      processors: [transform/service]
      exporters: ["${env:OTLP_EXPORTER:-otlp_grpc}"]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:TELEMETRY_PORT:-8888}
