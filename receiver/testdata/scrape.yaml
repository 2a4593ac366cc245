resourceMetrics:
  - resource: {}
    scopeMetrics:
      - metrics:
          - description: How long records usually wait for the next commit of the group, once that has been learned.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.commit_period
            unit: s
          - description: Records committed a second. Absent when any partition is unknown.
            gauge:
              dataPoints:
                - asDouble: 10
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 0
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.consume_rate
            unit: '{message}/s'
          - description: How long a record may wait for this group, as written or as it follows from the habit of the group.
            gauge:
              dataPoints:
                - asDouble: 60
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
                - asDouble: 60
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.delay_target
            unit: s
          - description: Lag over the consumption rate. 0 when caught up, 86400 when stuck and at most, absent until a rate is known.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 86400
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 86400
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 86400
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.drain_time
            unit: s
          - description: The largest drain time among the known partitions.
            gauge:
              dataPoints:
                - asDouble: 86400
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 86400
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.drain_time_max
            unit: s
          - description: 'Unread records: the end of the log minus the later of the commit and the log start, never below 0.'
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "480"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "2400"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "480"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.lag
            unit: '{message}'
          - description: The largest lag among the known partitions.
            gauge:
              dataPoints:
                - asInt: "480"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "2400"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.lag_max
            unit: '{message}'
          - description: Lag summed over the partitions. Absent when any of them is unknown.
            gauge:
              dataPoints:
                - asInt: "480"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "2880"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.lag_sum
            unit: '{message}'
          - description: Time for which the group was over its delay target. Divided by watched_time, it is the error rate of an SLO.
            name: kafka.consumer_group.late_time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 180
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 180
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Members of the group. Absent when it cannot be described.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.members
            unit: '{member}'
          - description: 1 for the member that owns a partition, or that last did, only while its status is not ok.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: client_host
                      value:
                        stringValue: /127.0.0.1
                    - key: client_id
                      value:
                        stringValue: billing-1
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.owner
          - description: Partitions with each status. ok and unknown are always present, the others only above 0.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: status
                      value:
                        stringValue: ok
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "1"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: status
                      value:
                        stringValue: stalled
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: status
                      value:
                        stringValue: unknown
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: status
                      value:
                        stringValue: ok
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "2"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: status
                      value:
                        stringValue: uncommitted
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: status
                      value:
                        stringValue: unknown
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.partitions
            unit: '{partition}'
          - description: Changes of the members of the group that were seen.
            name: kafka.consumer_group.rebalances
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{rebalance}'
          - description: Time until retention, by timestamps or by size, reaches the oldest unread record. Needs the DescribeConfigs right, and with retention.bytes also Describe on the cluster.
            gauge:
              dataPoints:
                - asDouble: 86160.5
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 86160.1
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.retention_headroom
            unit: s
          - description: 0 if the group is fine, 1 for a warning, 2 for a page. Absent only while the group is unreadable or not yet judged, and has no open incident.
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: team
                      value:
                        stringValue: ""
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.severity
          - description: 1 for the state of the group.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: expected
                      value:
                        boolValue: false
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: protocol
                      value:
                        stringValue: classic
                    - key: state
                      value:
                        stringValue: stable
                  timeUnixNano: "1000000"
                - asInt: "1"
                  attributes:
                    - key: expected
                      value:
                        boolValue: true
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: protocol
                      value:
                        stringValue: unknown
                    - key: state
                      value:
                        stringValue: missing
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.state
          - description: 1 for the status of a partition, only while that is not ok.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: status
                      value:
                        stringValue: stalled
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "1"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: status
                      value:
                        stringValue: uncommitted
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asInt: "1"
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: status
                      value:
                        stringValue: uncommitted
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.status
          - description: The commit, only while the partition is stalled, stopped or blocked.
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.stuck_offset
            unit: '{message}'
          - description: How long the oldest unread record beyond tolerated_lag has waited. Exactly 0 when caught up.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 239.5
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 239.9
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "0"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 239.5
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: partition
                      value:
                        intValue: "1"
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.time_lag
            unit: s
          - description: The largest time lag among the known partitions.
            gauge:
              dataPoints:
                - asDouble: 239.5
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
                - asDouble: 239.9
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.consumer_group.time_lag_max
            unit: s
          - description: Time for which the group had a known time lag.
            name: kafka.consumer_group.watched_time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 240
                  attributes:
                    - key: group
                      value:
                        stringValue: billing
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 240
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Time since the receiver first watched the cluster, in this run or in one that its store remembers.
            gauge:
              dataPoints:
                - asDouble: 240
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.history
            unit: s
          - description: How long this scrape took.
            gauge:
              dataPoints:
                - asDouble: 0.000763132
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.scrape.duration
            unit: s
          - description: Errors in this scrape. Every reason is always present.
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: authentication
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: authorization
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: limit
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: no_coordinator
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: no_leader
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: other
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: timeout
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: unknown_topic
                  timeUnixNano: "1000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: unreachable
                  timeUnixNano: "1000000"
            name: kafka.lag.scrape.errors
            unit: '{error}'
          - description: Scrapes that had any error.
            name: kafka.lag.scrape.failures
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{scrape}'
          - description: Groups seen, after the filters. Kafka hides groups that ACLs deny, so 0 deserves a look.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.scrape.groups
            unit: '{group}'
          - description: Time lags that are not yet within tolerance.
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.scrape.unsettled
            unit: '{partition}'
          - description: The state of the cluster and of the receiver itself. 2 while the cluster has an incident, 1 for lasting partial errors, no groups or a store that fails, else 0.
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.severity
          - description: When the receiver started or reloaded its config, in Unix time.
            gauge:
              dataPoints:
                - asDouble: 1.798699367e+09
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.start_time
            unit: s
          - description: 1 if a broker listed its groups or gave an offset in this scrape, else 0.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  timeUnixNano: "1000000"
            name: kafka.lag.up
          - description: Time since the end of the topic last moved. Until it is seen to move, time since its newest timestamp.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.topic.idle_time
            unit: s
          - description: Records produced a second, over up to the last stall_after.
            gauge:
              dataPoints:
                - asDouble: 12
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.topic.produce_rate
            unit: '{message}/s'
          - description: 0 if a watched topic is fine, 1 for a warning, 2 for a page. Absent only while the topic is unreadable or not yet judged, and has no open incident.
            gauge:
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: team
                      value:
                        stringValue: ""
                    - key: topic
                      value:
                        stringValue: orders
                  timeUnixNano: "1000000"
            name: kafka.topic.severity
        scope:
          name: github.com/kafkalagreceiver/kafkalagreceiver
          version: latest
