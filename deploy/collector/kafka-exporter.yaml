# Like prometheus.yaml, but also serves lag under kafka_exporter's names and labels, for the dashboards and alerts that
# were written for it. docs/moving-in.md lists the series, and where their values differ.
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
  transform/kafka_exporter:
    metric_statements:
      - statements:
          - copy_metric("kafka_consumergroup_lag") where metric.name == "kafka.consumer_group.lag"
          - copy_metric("kafka_consumergroup_lag_sum") where metric.name == "kafka.consumer_group.lag_sum"
          - copy_metric("kafka_consumergroup_members") where metric.name == "kafka.consumer_group.members"
          - copy_metric("kafka_consumergroup_current_offset") where metric.name == "kafka.consumer_group.offset"
          - copy_metric("kafka_consumergroup_current_offset_sum", "Commits summed over the partitions.") where metric.name == "kafka.consumer_group.offset"
          - copy_metric("kafka_topic_partition_current_offset") where metric.name == "kafka.partition.current_offset"
          - copy_metric("kafka_topic_partition_oldest_offset") where metric.name == "kafka.partition.oldest_offset"
          - copy_metric("kafka_topic_partitions", "Partitions of the topic.") where metric.name == "kafka.consumer_group.partitions"

      # Note the shard, and where a group has an unknown partition.
      - shared_cache: true
        conditions:
          - metric.name == "kafka.lag.up" and datapoint.attributes["shard"] != nil
        statements:
          - set(datapoint.cache["shard"], datapoint.attributes["shard"])
      - shared_cache: true
        conditions:
          - metric.name == "kafka.consumer_group.partitions" and datapoint.attributes["status"] == "unknown" and datapoint.value_int > 0
        statements:
          - set(datapoint.cache[Concat([datapoint.attributes["topic"], datapoint.attributes["group"]], "/")], true)

      # Sum the commits that go on, and end a sum that would be partial.
      - statements:
          - set(datapoint.value_int, 0) where metric.name == "kafka_consumergroup_current_offset_sum" and datapoint.flags == 1
      - conditions:
          - metric.name == "kafka_consumergroup_current_offset_sum"
          - metric.name == "kafka_topic_partitions"
        statements:
          - aggregate_on_attributes("sum", ["kafka.cluster.alias", "group", "topic"])
          - aggregate_on_attributes("max", ["kafka.cluster.alias", "topic"]) where metric.name == "kafka_topic_partitions"
      - shared_cache: true
        conditions:
          - metric.name == "kafka_consumergroup_current_offset_sum"
        statements:
          - set(datapoint.flags, 1) where datapoint.cache[Concat([datapoint.attributes["topic"], datapoint.attributes["group"]], "/")] == true

      # A topic's count goes on while any group has the topic. Ending counts are 0.
      - shared_cache: true
        conditions:
          - metric.name == "kafka_topic_partitions"
        statements:
          - set(datapoint.flags, 0) where datapoint.value_int > 0
          - set(datapoint.attributes["shard"], datapoint.cache["shard"]) where datapoint.cache["shard"] != nil

      - conditions:
          - HasPrefix(metric.name, "kafka_consumergroup_")
        statements:
          - set(datapoint.attributes["consumergroup"], datapoint.attributes["group"])
          - delete_key(datapoint.attributes, "group")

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
      processors: [transform/kafka_exporter]
      exporters: [prometheus]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:TELEMETRY_PORT:-8888}
