# Like prometheus.yaml, but also serves lag under kafka-lag-exporter's names and labels, for the dashboards and alerts
# that were written for it. docs/moving-in.md lists the series, and where their values differ.
#
# The label cluster_name is the receiver's cluster_alias: set that to the name that the cluster had.
receivers:
  kafka_lag:
    brokers: ${env:KAFKA_BROKERS}
    # What the exporter can hold: see docs/operations.md before you raise it.
    max_partitions: ${env:MAX_PARTITIONS:-20000}
    storage: file_storage
    metrics:
      kafka.consumer_group.offset: {enabled: true}
      kafka.consumer_group.partitions: {enabled: true} # tells the transform which sums would be partial
      kafka.partition.current_offset: {enabled: true}
      kafka.partition.oldest_offset: {enabled: true}

processors:
  # It needs each scrape whole and in order, so it goes before any processor that batches or filters.
  # A point with flags 1 (NoRecordedValue) ends its series. A copy keeps that flag, and an aggregate takes the flag of its
  # first point. The receiver puts ending points last, so an aggregate ends when all of its points do.
  transform/kafka_lag_exporter:
    metric_statements:
      - statements:
          - copy_metric("kafka_consumergroup_group_lag") where metric.name == "kafka.consumer_group.lag"
          - copy_metric("kafka_consumergroup_group_lag_seconds") where metric.name == "kafka.consumer_group.time_lag"
          - copy_metric("kafka_consumergroup_group_offset") where metric.name == "kafka.consumer_group.offset"
          - copy_metric("kafka_consumergroup_group_topic_sum_lag") where metric.name == "kafka.consumer_group.lag_sum"
          - copy_metric("kafka_consumergroup_group_sum_lag") where metric.name == "kafka.consumer_group.lag_sum"
          - copy_metric("kafka_consumergroup_group_max_lag") where metric.name == "kafka.consumer_group.lag_max"
          - copy_metric("kafka_consumergroup_group_max_lag_seconds") where metric.name == "kafka.consumer_group.time_lag_max"
          - copy_metric("kafka_partition_latest_offset") where metric.name == "kafka.partition.current_offset"
          - copy_metric("kafka_partition_earliest_offset") where metric.name == "kafka.partition.oldest_offset"
          # With the unit ms, the name would gain _milliseconds.
          - copy_metric("kafka_consumergroup_poll_time_ms", unit="") where metric.name == "kafka.lag.scrape.duration"
          - scale_metric(1000.0) where metric.name == "kafka_consumergroup_poll_time_ms"

      # From topics to whole groups. An ending point repeats its last value, which must not count.
      - conditions:
          - datapoint.flags == 1
        statements:
          - set(datapoint.value_int, 0) where metric.name == "kafka_consumergroup_group_sum_lag"
          - set(datapoint.value_int, 0) where metric.name == "kafka_consumergroup_group_max_lag"
          - set(datapoint.value_double, 0.0) where metric.name == "kafka_consumergroup_group_max_lag_seconds"
      - statements:
          - aggregate_on_attributes("sum", ["kafka.cluster.alias", "group"]) where metric.name == "kafka_consumergroup_group_sum_lag"
          - aggregate_on_attributes("max", ["kafka.cluster.alias", "group"]) where HasPrefix(metric.name, "kafka_consumergroup_group_max_lag")

      # End the sum of a group that has an unknown partition: a partial sum reads as recovery.
      - shared_cache: true
        conditions:
          - metric.name == "kafka.consumer_group.partitions" and datapoint.attributes["status"] == "unknown" and datapoint.value_int > 0
        statements:
          - set(datapoint.cache[datapoint.attributes["group"]], true)
      - shared_cache: true
        conditions:
          - metric.name == "kafka_consumergroup_group_sum_lag"
        statements:
          - set(datapoint.flags, 1) where datapoint.cache[datapoint.attributes["group"]] == true

      - conditions:
          - IsMatch(metric.name, "^kafka_(consumergroup|partition)_")
        statements:
          - set(datapoint.attributes["cluster_name"], datapoint.attributes["kafka.cluster.alias"])
          - delete_key(datapoint.attributes, "kafka.cluster.alias")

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
      processors: [transform/kafka_lag_exporter]
      exporters: [prometheus]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:TELEMETRY_PORT:-8888}
