resourceMetrics:
  - resource: {}
    scopeMetrics:
      - metrics:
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.consumer_group.consume_rate
            unit: '{message}/s'
          - description: How long a record may wait for this group, as configured.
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 60
                  attributes:
                    - key: group
                      value:
                        stringValue: persister
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.consumer_group.lag_sum
            unit: '{message}'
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
            name: kafka.consumer_group.members
            unit: '{member}'
          - description: 1 for the member that owns a partition, only while its status is not ok.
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                    - key: status
                      value:
                        stringValue: ok
                    - key: topic
                      value:
                        stringValue: orders
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                    - key: status
                      value:
                        stringValue: unknown
                    - key: topic
                      value:
                        stringValue: orders
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.consumer_group.partitions
            unit: '{partition}'
          - description: retention.ms minus the largest time lag, only on topics that delete by time alone. Needs the DescribeConfigs right.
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.consumer_group.retention_headroom
            unit: s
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.consumer_group.status
          - description: How long the oldest unread record has waited. Exactly 0 when caught up.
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.consumer_group.time_lag_max
            unit: s
          - description: How long this scrape took.
            gauge:
              dataPoints:
                - asDouble: 0.001323053
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: authorization
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: limit
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: no_coordinator
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: no_leader
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: other
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: timeout
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: unknown_topic
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                    - key: reason
                      value:
                        stringValue: unreachable
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.lag.scrape.unsettled
            unit: '{partition}'
          - description: 1 if a broker answered Metadata in this scrape, else 0.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: kafka.cluster.alias
                      value:
                        stringValue: test
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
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
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: kafka.topic.produce_rate
            unit: '{message}/s'
        scope:
          name: github.com/kafkalagreceiver/kafkalagreceiver
          version: latest
