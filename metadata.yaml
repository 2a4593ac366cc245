type: kafka_lag
display_name: Kafka Lag Receiver
description: Reports how far Kafka consumer groups are behind, for how long, and whether they are stuck or just slow.
github_project: kafkalagreceiver/kafkalagreceiver

status:
  class: receiver
  disable_codecov_badge: true
  stability:
    alpha: [metrics, logs]

attributes:
  cause:
    description: Why the incident happened, as far as Kafka shows it. See docs/incidents.md.
    type: string
    requirement_level: required
  client_host:
    description: Address that the owner connects from, as the coordinator sees it.
    type: string
    requirement_level: required
  client_id:
    description: Client id of the owner, cut to 512 bytes.
    type: string
    requirement_level: required
  cluster:
    name_override: kafka.cluster.alias
    description: The `cluster_alias` setting. It is on every point because resource attributes do not become Prometheus labels.
    type: string
    requirement_level: required
  expected:
    description: Whether a `groups` entry fits the group.
    type: bool
    requirement_level: required
  group:
    description: Id of the group.
    type: string
    requirement_level: required
  kind:
    description: The kind of incident. See docs/incidents.md.
    type: string
    requirement_level: required
  limit:
    description: "Why more replicas would not help: partitions, hot_partition, no_gain or no_progress. See docs/consumers.md."
    type: string
    requirement_level: required
  outage:
    description: The start of the outage that the group shares with others, in RFC 3339, or empty.
    type: string
    requirement_level: required
  partition:
    description: Number of the partition.
    type: int
    requirement_level: required
  protocol:
    description: "How the members share the partitions: classic, consumer, streams, share or unknown."
    type: string
    requirement_level: required
  reason:
    description: "Kind of error: unreachable, timeout, authentication, authorization, no_leader, no_coordinator, unknown_topic, limit or other."
    type: string
    requirement_level: required
  severity:
    description: 1 for a warning, 2 for a page.
    type: int
    requirement_level: required
  state:
    description: Kafka's name for the state in snake case, or missing, or unknown.
    type: string
    requirement_level: required
  status:
    description: The verdict on a partition. See docs/status.md.
    type: string
    requirement_level: required
  team:
    description: The first of `teams` that fits the group or topic, or empty.
    type: string
    requirement_level: required
  topic:
    description: Name of the topic.
    type: string
    requirement_level: required

metrics:
  kafka.consumer_group.catch_up_time:
    enabled: true
    description: Lag over the rate at which it shrinks, only while it does.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic]
  kafka.consumer_group.commit_period:
    enabled: true
    description: How long records usually wait for the next commit of the group, once that has been learned.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group]
  kafka.consumer_group.consume_rate:
    enabled: true
    description: Records committed a second. Absent when any partition is unknown.
    stability: alpha
    unit: "{message}/s"
    gauge:
      value_type: double
    attributes: [cluster, group, topic]
  kafka.consumer_group.delay_target:
    enabled: true
    description: How long a record may wait for this group, as written or as it follows from the habit of the group.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group]
  kafka.consumer_group.desired_replicas:
    enabled: true
    description: How many replicas the group needs, only for a group with a `scaling` block. Absent when that cannot be told.
    stability: alpha
    unit: "{replica}"
    gauge:
      value_type: int
    attributes: [cluster, group]
  kafka.consumer_group.drain_time:
    enabled: true
    description: Lag over the consumption rate. 0 when caught up, 86400 when stuck and at most, absent until a rate is known.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.drain_time_max:
    enabled: true
    description: The largest drain time among the known partitions.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic]
  kafka.consumer_group.incident:
    enabled: true
    description: 1 while the group has an open incident. With external_url, it also has the attribute url, which leads to the page of the group.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, group, team, kind, severity, cause, outage]
  kafka.consumer_group.lag:
    enabled: true
    description: "Unread records: the end of the log minus the later of the commit and the log start, never below 0."
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.lag_max:
    enabled: true
    description: The largest lag among the known partitions.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic]
  kafka.consumer_group.lag_sum:
    enabled: true
    description: Lag summed over the partitions. Absent when any of them is unknown.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic]
  kafka.consumer_group.late_time:
    enabled: true
    description: Time for which the group was over its delay target. Divided by watched_time, it is the error rate of an SLO.
    stability: alpha
    unit: s
    sum:
      value_type: double
      monotonic: true
      aggregation_temporality: cumulative
    attributes: [cluster, group]
  kafka.consumer_group.lost:
    enabled: true
    description: Records that were deleted or skipped before the group read them. Only while there are any, and for stall_after once the group has moved on.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.members:
    enabled: true
    description: Members of the group. Absent when it cannot be described.
    stability: alpha
    unit: "{member}"
    gauge:
      value_type: int
    attributes: [cluster, group]
  kafka.consumer_group.offset:
    enabled: false
    description: The commit.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.owner:
    enabled: true
    description: 1 for the member that owns a partition, or that last did, only while its status is not ok.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, group, topic, partition, client_id, client_host]
  kafka.consumer_group.partitions:
    enabled: true
    description: Partitions with each status. ok and unknown are always present, the others only above 0.
    stability: alpha
    unit: "{partition}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic, status]
  kafka.consumer_group.rebalances:
    enabled: true
    description: Changes of the members of the group that were seen.
    stability: alpha
    unit: "{rebalance}"
    sum:
      value_type: int
      monotonic: true
      aggregation_temporality: cumulative
    attributes: [cluster, group]
  kafka.consumer_group.restore_lag:
    enabled: true
    description: Changelog records that the active tasks of a streams group have yet to restore, only while they restore.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group]
  kafka.consumer_group.retention_headroom:
    enabled: true
    description: Time until retention, by timestamps or by size, reaches the oldest unread record. Needs the DescribeConfigs right, and with retention.bytes also Describe on the cluster.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic]
  kafka.consumer_group.scaling_limit:
    enabled: true
    description: 1 for the reason why more replicas would not help, only while there is one.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, group, limit]
  kafka.consumer_group.severity:
    enabled: true
    description: 0 if the group is fine, 1 for a warning, 2 for a page. Absent only while the group is unreadable or not yet judged, and has no open incident.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, group, team]
  kafka.consumer_group.state:
    enabled: true
    description: 1 for the state of the group.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, group, state, protocol, expected]
  kafka.consumer_group.status:
    enabled: true
    description: 1 for the status of a partition, only while that is not ok.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, group, topic, partition, status]
  kafka.consumer_group.stuck_offset:
    enabled: true
    description: The commit, only while the partition is stalled, stopped or blocked.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.time_lag:
    enabled: true
    description: How long the oldest unread record beyond tolerated_lag has waited. Exactly 0 when caught up.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.time_lag_max:
    enabled: true
    description: The largest time lag among the known partitions.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic]
  kafka.consumer_group.time_span:
    enabled: false
    description: Time of the newest record minus that of the oldest unread one.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, group, topic, partition]
  kafka.consumer_group.watched_time:
    enabled: true
    description: Time for which the group had a known time lag.
    stability: alpha
    unit: s
    sum:
      value_type: double
      monotonic: true
      aggregation_temporality: cumulative
    attributes: [cluster, group]
  kafka.lag.history:
    enabled: true
    description: Time since the receiver first watched the cluster, in this run or in one that its store remembers.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster]
  kafka.lag.incident:
    enabled: true
    description: "1 while the cluster has an open incident, of the kind cannot_read, partitions_offline or too_few_replicas."
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, kind]
  kafka.lag.scrape.duration:
    enabled: true
    description: How long this scrape took.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster]
  kafka.lag.scrape.errors:
    enabled: true
    description: Errors in this scrape. Every reason is always present.
    stability: alpha
    unit: "{error}"
    gauge:
      value_type: int
    attributes: [cluster, reason]
  kafka.lag.scrape.failures:
    enabled: true
    description: Scrapes that had any error.
    stability: alpha
    unit: "{scrape}"
    sum:
      value_type: int
      monotonic: true
      aggregation_temporality: cumulative
    attributes: [cluster]
  kafka.lag.scrape.groups:
    enabled: true
    description: Groups seen, after the filters. Kafka hides groups that ACLs deny, so 0 deserves a look.
    stability: alpha
    unit: "{group}"
    gauge:
      value_type: int
    attributes: [cluster]
  kafka.lag.scrape.unsettled:
    enabled: true
    description: Time lags that are not yet within tolerance.
    stability: alpha
    unit: "{partition}"
    gauge:
      value_type: int
    attributes: [cluster]
  kafka.lag.severity:
    enabled: true
    description: The state of the cluster and of the receiver itself. 2 while the cluster has an incident, 1 for lasting partial errors, no groups or a store that fails, else 0.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster]
  kafka.lag.start_time:
    enabled: true
    description: When the receiver started or reloaded its config, in Unix time.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster]
  kafka.lag.store.up:
    enabled: true
    description: 1 if the store works, else 0. Absent without `storage`.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster]
  kafka.lag.up:
    enabled: true
    description: 1 if a broker listed its groups or gave an offset in this scrape, else 0.
    extended_documentation: With `shard.count` above 1, this and every other metric that has no `group` also has the integer attribute `shard`.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster]
  kafka.partition.current_offset:
    enabled: false
    description: The end of the log, that is, its high watermark.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, topic, partition]
  kafka.partition.oldest_offset:
    enabled: false
    description: The start of the log.
    stability: alpha
    unit: "{message}"
    gauge:
      value_type: int
    attributes: [cluster, topic, partition]
  kafka.topic.idle_time:
    enabled: true
    description: Time since the end of the topic last moved. Until it is seen to move, time since its newest timestamp.
    stability: alpha
    unit: s
    gauge:
      value_type: double
    attributes: [cluster, topic]
  kafka.topic.incident:
    enabled: true
    description: 1 while the topic has an open incident, silent or dead_letters. With external_url, it also has the attribute url, which leads to the status page.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, topic, team, kind, severity]
  kafka.topic.produce_rate:
    enabled: true
    description: Records produced a second, over up to the last stall_after.
    stability: alpha
    unit: "{message}/s"
    gauge:
      value_type: double
    attributes: [cluster, topic]
  kafka.topic.severity:
    enabled: true
    description: 0 if a watched topic is fine, 1 for a warning, 2 for a page. Absent only while the topic is unreadable or not yet judged, and has no open incident.
    stability: alpha
    unit: ""
    gauge:
      value_type: int
    attributes: [cluster, topic, team]

tests:
  config:
    initial_delay: 1h
