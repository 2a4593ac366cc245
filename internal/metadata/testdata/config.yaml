default:
all_set:
  metrics:
    kafka.consumer_group.catch_up_time:
      enabled: true
    kafka.consumer_group.commit_period:
      enabled: true
    kafka.consumer_group.consume_rate:
      enabled: true
    kafka.consumer_group.delay_target:
      enabled: true
    kafka.consumer_group.desired_replicas:
      enabled: true
    kafka.consumer_group.drain_time:
      enabled: true
    kafka.consumer_group.drain_time_max:
      enabled: true
    kafka.consumer_group.incident:
      enabled: true
    kafka.consumer_group.lag:
      enabled: true
    kafka.consumer_group.lag_max:
      enabled: true
    kafka.consumer_group.lag_sum:
      enabled: true
    kafka.consumer_group.late_time:
      enabled: true
    kafka.consumer_group.lost:
      enabled: true
    kafka.consumer_group.members:
      enabled: true
    kafka.consumer_group.offset:
      enabled: true
    kafka.consumer_group.owner:
      enabled: true
    kafka.consumer_group.partitions:
      enabled: true
    kafka.consumer_group.rebalances:
      enabled: true
    kafka.consumer_group.restore_lag:
      enabled: true
    kafka.consumer_group.retention_headroom:
      enabled: true
    kafka.consumer_group.scaling_limit:
      enabled: true
    kafka.consumer_group.severity:
      enabled: true
    kafka.consumer_group.state:
      enabled: true
    kafka.consumer_group.status:
      enabled: true
    kafka.consumer_group.stuck_offset:
      enabled: true
    kafka.consumer_group.time_lag:
      enabled: true
    kafka.consumer_group.time_lag_max:
      enabled: true
    kafka.consumer_group.time_span:
      enabled: true
    kafka.consumer_group.watched_time:
      enabled: true
    kafka.lag.history:
      enabled: true
    kafka.lag.incident:
      enabled: true
    kafka.lag.scrape.duration:
      enabled: true
    kafka.lag.scrape.errors:
      enabled: true
    kafka.lag.scrape.failures:
      enabled: true
    kafka.lag.scrape.groups:
      enabled: true
    kafka.lag.scrape.unsettled:
      enabled: true
    kafka.lag.severity:
      enabled: true
    kafka.lag.start_time:
      enabled: true
    kafka.lag.store.up:
      enabled: true
    kafka.lag.up:
      enabled: true
    kafka.partition.current_offset:
      enabled: true
    kafka.partition.oldest_offset:
      enabled: true
    kafka.topic.idle_time:
      enabled: true
    kafka.topic.incident:
      enabled: true
    kafka.topic.produce_rate:
      enabled: true
    kafka.topic.severity:
      enabled: true
none_set:
  metrics:
    kafka.consumer_group.catch_up_time:
      enabled: false
    kafka.consumer_group.commit_period:
      enabled: false
    kafka.consumer_group.consume_rate:
      enabled: false
    kafka.consumer_group.delay_target:
      enabled: false
    kafka.consumer_group.desired_replicas:
      enabled: false
    kafka.consumer_group.drain_time:
      enabled: false
    kafka.consumer_group.drain_time_max:
      enabled: false
    kafka.consumer_group.incident:
      enabled: false
    kafka.consumer_group.lag:
      enabled: false
    kafka.consumer_group.lag_max:
      enabled: false
    kafka.consumer_group.lag_sum:
      enabled: false
    kafka.consumer_group.late_time:
      enabled: false
    kafka.consumer_group.lost:
      enabled: false
    kafka.consumer_group.members:
      enabled: false
    kafka.consumer_group.offset:
      enabled: false
    kafka.consumer_group.owner:
      enabled: false
    kafka.consumer_group.partitions:
      enabled: false
    kafka.consumer_group.rebalances:
      enabled: false
    kafka.consumer_group.restore_lag:
      enabled: false
    kafka.consumer_group.retention_headroom:
      enabled: false
    kafka.consumer_group.scaling_limit:
      enabled: false
    kafka.consumer_group.severity:
      enabled: false
    kafka.consumer_group.state:
      enabled: false
    kafka.consumer_group.status:
      enabled: false
    kafka.consumer_group.stuck_offset:
      enabled: false
    kafka.consumer_group.time_lag:
      enabled: false
    kafka.consumer_group.time_lag_max:
      enabled: false
    kafka.consumer_group.time_span:
      enabled: false
    kafka.consumer_group.watched_time:
      enabled: false
    kafka.lag.history:
      enabled: false
    kafka.lag.incident:
      enabled: false
    kafka.lag.scrape.duration:
      enabled: false
    kafka.lag.scrape.errors:
      enabled: false
    kafka.lag.scrape.failures:
      enabled: false
    kafka.lag.scrape.groups:
      enabled: false
    kafka.lag.scrape.unsettled:
      enabled: false
    kafka.lag.severity:
      enabled: false
    kafka.lag.start_time:
      enabled: false
    kafka.lag.store.up:
      enabled: false
    kafka.lag.up:
      enabled: false
    kafka.partition.current_offset:
      enabled: false
    kafka.partition.oldest_offset:
      enabled: false
    kafka.topic.idle_time:
      enabled: false
    kafka.topic.incident:
      enabled: false
    kafka.topic.produce_rate:
      enabled: false
    kafka.topic.severity:
      enabled: false
