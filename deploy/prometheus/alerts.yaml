# Alerts for the kafka_lag receiver. docs/alerts.md is the manual.
#
# Order matters within a group: a rule reads what the rules above it wrote in the same evaluation, ALERTS included.
# Every operand is aggregated to the labels that name the incident, so job, instance and otel_scope_version neither
# split an alert nor break a join.
# Names from Kafka are untrusted: templates pass them through printf "%q".
groups:
  - name: kafka-lag-receiver
    interval: 30s
    rules:
      # Receivers are counted, not named, because a replaced pod comes back as another instance.
      # The range makes scraped series, which end at once, and pushed ones, which linger, vanish alike.
      - record: kafka_lag:receivers
        expr: |
          count by (kafka_cluster_alias, shard) (
            group without (otel_scope_version) (present_over_time(kafka_lag_up[5m]))
          )

      # The inner minimum ignores the overlap of old and new pods in a rollout.
      - record: kafka_lag:receivers_usual
        expr: max_over_time(min_over_time(kafka_lag:receivers[30m])[2h:1m])

      - alert: KafkaLagReceiverVanished
        expr: |
          sum by (kafka_cluster_alias) (
            (kafka_lag:receivers_usual - kafka_lag:receivers or kafka_lag:receivers_usual) > 0
          )
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: A lag receiver for cluster {{ $labels.kafka_cluster_alias | printf "%q" }} has stopped reporting.
          description: >-
            Groups that only it watched have no lag figures and can raise no alerts. Check that the collector runs,
            then its path to Prometheus. If it was removed on purpose, silence this alert for three hours.

      - alert: KafkaLagCannotReadKafka
        expr: min by (kafka_cluster_alias) (kafka_lag_up) == 0
        for: 3m
        keep_firing_for: 8m
        labels:
          severity: critical
        annotations:
          summary: >-
            A lag receiver cannot read cluster {{ $labels.kafka_cluster_alias | printf "%q" }}: lag is unknown, not zero.
          description: >-
            No broker answers its Metadata request. Read the error in the collector's log, then check the brokers,
            the network and the credentials.
          reasons: &reasons >-
            {{ range $i, $s := printf "max by (reason) (max_over_time(kafka_lag_scrape_errors{kafka_cluster_alias=%q}[3m])) > 0"
            $labels.kafka_cluster_alias | query | sortByLabel "reason" }}{{ if $i }}, {{ end }}{{ $s.Labels.reason }}{{ end }}

      # The counter catches errors that come and go between two samples of the gauge.
      - alert: KafkaLagScrapeErrors
        expr: |
          group by (kafka_cluster_alias) (kafka_lag_scrape_errors > 0 or increase(kafka_lag_scrape_failures_total[3m]) > 0)
          unless on (kafka_cluster_alias) ALERTS{alertname="KafkaLagCannotReadKafka", alertstate="firing"}
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A lag receiver keeps failing to read part of cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: >-
            What it cannot read is unknown and raises no alerts. The collector's log names the broker, group or topic.
          reasons: *reasons

      - alert: KafkaLagNoGroups
        expr: |
          max by (kafka_cluster_alias) (kafka_lag_scrape_groups) == 0
          unless on (kafka_cluster_alias)
            ALERTS{alertname=~"KafkaLagCannotReadKafka|KafkaLagScrapeErrors", alertstate="firing"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: No consumer groups are visible on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: >-
            Kafka hides groups that ACLs deny, without an error. Check that the receiver may Describe groups, then
            check group_match and group_exclude.

  - name: kafka-lag-consumers
    interval: 30s
    rules:
      # Groups that do not page. It takes evidence to get here: a group that was never described still pages.
      - record: kafka_lag:abandoned_group
        expr: |
          group by (kafka_cluster_alias, group) (
            (
              max by (kafka_cluster_alias, group) (max_over_time(kafka_consumer_group_members[1d])) == 0
              unless on (kafka_cluster_alias, group)
                max_over_time(kafka_consumer_group_consume_rate_per_second[1d]) > 0
            )
            or
            (
              kafka_consumer_group_state{group=~"console-consumer-[0-9]+|console-share-consumer(-[0-9]+)?"} == 1
              unless on (kafka_cluster_alias, group) kafka_consumer_group_members > 0
            )
          )
          unless on (kafka_cluster_alias, group) kafka_consumer_group_state{expected="true"} == 1

      # Topics that a group has left. The status `unsubscribed` does not last: it reads `behind` after a receiver
      # restart, `stopped` while the group is empty, and `data_lost` once retention passes the commit. So the rule
      # carries its own last result forward until the topic is taken up again.
      # The third case is a topic first met as `data_lost`: the group is stable, has other topics, has no entry that
      # could list this one, and was not seen stuck on it.
      - record: kafka_lag:abandoned_topic
        expr: |
          group by (kafka_cluster_alias, group, topic) (kafka_consumer_group_status{status="unsubscribed"} == 1)
          or
          group by (kafka_cluster_alias, group, topic) (
            (
              kafka_lag:abandoned_topic
              and on (kafka_cluster_alias, group, topic) present_over_time(kafka_consumer_group_partitions{status="ok"}[1h])
            )
            or
            (
              kafka_consumer_group_status{status="data_lost"} == 1
              and on (kafka_cluster_alias, group) kafka_consumer_group_state{state="stable", expected="false"} == 1
              and on (kafka_cluster_alias, group) count by (kafka_cluster_alias, group) (
                group by (kafka_cluster_alias, group, topic) (kafka_consumer_group_partitions{status="ok"})
              ) > 1
              unless on (kafka_cluster_alias, group, topic)
                max_over_time(kafka_consumer_group_partitions{status=~"stalled|stopped|uncommitted"}[1d]) > 0
            )
          )
          unless on (kafka_cluster_alias, group, topic) (
            kafka_consumer_group_owner == 1
            or kafka_consumer_group_consume_rate_per_second > 0
            or (
              kafka_consumer_group_status{status=~"stalled|stopped|uncommitted"} == 1
              and on (kafka_cluster_alias, group) kafka_consumer_group_state{state="stable"} == 1
            )
          )

      # Topics whose backlog shrinks, with no partition left out of the progress.
      - record: kafka_lag:draining_topic
        expr: |
          group by (kafka_cluster_alias, group, topic) (
            present_over_time(kafka_consumer_group_catch_up_time_seconds[90s])
            or (
              kafka_consumer_group_status{status="catching_up"} == 1
              unless on (kafka_cluster_alias, group, topic) kafka_consumer_group_status{status="behind"} == 1
            )
          )
          unless on (kafka_cluster_alias, group, topic)
            kafka_consumer_group_status{status=~"stalled|stopped|uncommitted|blocked|falling_behind"} == 1

      # What is wrong with a group, by kind: stuck, lost, expiring, late.
      - record: kafka_lag:trouble
        labels:
          kind: stuck
        expr: |
          group by (kafka_cluster_alias, group) (
            kafka_consumer_group_status{status=~"stalled|stopped|uncommitted"} == 1
            unless on (kafka_cluster_alias, group, topic) kafka_lag:abandoned_topic
          )

      # A live consumer skips over a loss at once, so the status may show between two evaluations.
      - record: kafka_lag:trouble
        labels:
          kind: lost
        expr: |
          group by (kafka_cluster_alias, group) (
            (
              kafka_consumer_group_status{status="data_lost"} == 1
              or max_over_time(kafka_consumer_group_status{status="data_lost"}[1m]) == 1
            )
            unless on (kafka_cluster_alias, group, topic) kafka_lag:abandoned_topic
          )

      # Under four hours of retention are left, and over half of it is used, which spares short-lived topics.
      - record: kafka_lag:trouble
        labels:
          kind: expiring
        expr: |
          group by (kafka_cluster_alias, group) (
            min by (kafka_cluster_alias, group, topic) (kafka_consumer_group_retention_headroom_seconds) / 3600 < 4
            and (
              min by (kafka_cluster_alias, group, topic) (kafka_consumer_group_retention_headroom_seconds)
              < max by (kafka_cluster_alias, group, topic) (kafka_consumer_group_time_lag_max_seconds)
            )
            unless kafka_lag:draining_topic
            unless kafka_lag:abandoned_topic
          )

      # `behind` is above the target by definition; `falling_behind` starts below it.
      - record: kafka_lag:trouble
        labels:
          kind: late
        expr: |
          group by (kafka_cluster_alias, group) (
            kafka_consumer_group_status{status="behind"} == 1
            unless on (kafka_cluster_alias, group, topic) kafka_lag:draining_topic
            unless on (kafka_cluster_alias, group, topic) kafka_lag:abandoned_topic
          )
          or
          group by (kafka_cluster_alias, group) (
            max by (kafka_cluster_alias, group) (
              kafka_consumer_group_time_lag_seconds
              and on (kafka_cluster_alias, group, topic, partition) kafka_consumer_group_status{status="falling_behind"} == 1
            )
            > max by (kafka_cluster_alias, group) (kafka_consumer_group_delay_target_seconds)
          )

      - record: kafka_lag:pageable
        expr: kafka_lag:trouble unless on (kafka_cluster_alias, group) kafka_lag:abandoned_group

      # The four pages below exclude each other. In each, the 90s range rides out a failed scrape while it is pending.
      #
      # Between stuck and lost, the first to fire keeps the incident: retention turning `stopped` into `data_lost`
      # neither resolves this alert nor opens another.
      - alert: KafkaConsumerStuck
        expr: |
          group by (kafka_cluster_alias, group) (
            (
              present_over_time(kafka_lag:pageable{kind="stuck"}[90s])
              unless on (kafka_cluster_alias, group) (
                present_over_time(kafka_lag:pageable{kind="lost"}[90s])
                and on (kafka_cluster_alias, group) ALERTS{alertname="KafkaConsumerDataLost", alertstate="firing"}
              )
            )
            or (
              kafka_lag:pageable{kind="lost"}
              and on (kafka_cluster_alias, group) ALERTS{alertname="KafkaConsumerStuck", alertstate="firing"}
            )
          )
        for: 3m
        keep_firing_for: 10m
        labels:
          severity: critical
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has unread records and makes no progress.
          description: >-
            If a partition is stalled, read its owner's log for a failing record or a hung call. If it is stopped or
            uncommitted, check that the consumer runs and commits. If it is data_lost, retention is deleting unread
            records: raise the topic's retention first.
          # The first five partitions that are not ok, with their owners.
          partitions: &partitions >-
            {{ $in := printf "kafka_cluster_alias=%q, group=%q" $labels.kafka_cluster_alias $labels.group -}}
            {{ $status := printf "group by (topic, partition, status) (kafka_consumer_group_status{%s, status!~'unknown|rewound|catching_up'} == 1
            unless on (topic) kafka_lag:abandoned_topic{%s})" $in $in -}}
            {{ $all := printf "%s * on (topic, partition) group_left (client_id, client_host)
            topk by (topic, partition) (1, kafka_consumer_group_owner{%s} == 1) or on (topic, partition) %s" $status $in $status
            | query | sortByLabel "partition" | sortByLabel "topic" -}}
            {{ range $i, $s := $all }}{{ if lt $i 5 }}{{ if $i }}; {{ end -}}
            {{ $s.Labels.topic }}/{{ $s.Labels.partition }} {{ $s.Labels.status -}}
            {{ if $s.Labels.client_host }}, owner {{ printf "%q at %q" $s.Labels.client_id $s.Labels.client_host }}{{ end -}}
            {{ end }}{{ end }}{{ if gt (len $all) 5 }}; {{ len $all }} in all{{ end }}
          retention: &retention >-
            {{ range printf "bottomk(1, kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias=%[1]q, group=%[2]q}
            unless on (topic) kafka_lag:abandoned_topic{kafka_cluster_alias=%[1]q, group=%[2]q})"
            $labels.kafka_cluster_alias $labels.group | query -}}
            {{ if gt .Value 0.0 }}{{ humanizeDuration .Value }} left{{ else }}run out{{ end }} on {{ .Labels.topic }}{{ end }}

      # The next three keep firing through their own ALERTS series and a 12m range. With keep_firing_for they would
      # go on beside the page that replaces them.
      - alert: KafkaConsumerDataLost
        expr: |
          group by (kafka_cluster_alias, group) (
            present_over_time(kafka_lag:pageable{kind="lost"}[90s])
            or (
              present_over_time(kafka_lag:pageable{kind="lost"}[12m])
              and on (kafka_cluster_alias, group) ALERTS{alertname="KafkaConsumerDataLost", alertstate="firing"}
            )
          )
          unless on (kafka_cluster_alias, group) ALERTS{alertname="KafkaConsumerStuck", alertstate="firing"}
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: >-
            Records were deleted before group {{ $labels.group | printf "%q" }}
            on cluster {{ $labels.kafka_cluster_alias | printf "%q" }} read them.
          description: >-
            Raise the topic's retention to stop the loss, then get the consumer moving. kafka_consumer_group_lost
            counts the records, which must be recovered from their source.
          partitions: *partitions

      # These two wait 8m, longer than a fresh receiver needs to tell `behind` from stuck or draining. They start
      # waiting 4m after graver trouble ends, so that they are due when its page resolves.
      - alert: KafkaConsumerDataAtRisk
        expr: |
          group by (kafka_cluster_alias, group) (
            present_over_time(kafka_lag:pageable{kind="expiring"}[90s])
            or (
              present_over_time(kafka_lag:pageable{kind="expiring"}[12m])
              and on (kafka_cluster_alias, group) ALERTS{alertname="KafkaConsumerDataAtRisk", alertstate="firing"}
            )
          )
          unless on (kafka_cluster_alias, group) (
            ALERTS{alertname=~"KafkaConsumer(Stuck|DataLost)", alertstate="firing"}
            and on (kafka_cluster_alias, group) present_over_time(kafka_lag:pageable{kind=~"stuck|lost"}[4m])
          )
        for: 8m
        labels:
          severity: critical
        annotations:
          summary: >-
            Retention will soon delete records that group {{ $labels.group | printf "%q" }}
            on cluster {{ $labels.kafka_cluster_alias | printf "%q" }} has not read.
          description: Raise the topic's retention.ms to buy time, then speed up or unblock the consumer.
          partitions: *partitions
          retention: *retention

      # Stuck counts as late here, for a consumer that moves just often enough to keep KafkaConsumerStuck pending.
      - alert: KafkaConsumerDelayTargetBroken
        expr: |
          group by (kafka_cluster_alias, group) (
            present_over_time(kafka_lag:pageable{kind="late"}[90s])
            or present_over_time(kafka_lag:pageable{kind="stuck"}[90s])
            or (
              present_over_time(kafka_lag:pageable{kind="late"}[12m])
              and on (kafka_cluster_alias, group) ALERTS{alertname="KafkaConsumerDelayTargetBroken", alertstate="firing"}
            )
          )
          unless on (kafka_cluster_alias, group) (
            ALERTS{alertname=~"KafkaConsumer(Stuck|DataLost|DataAtRisk)", alertstate="firing"}
            and on (kafka_cluster_alias, group) present_over_time(kafka_lag:pageable{kind=~"stuck|lost|expiring"}[4m])
          )
        for: 8m
        labels:
          severity: critical
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            reads later than its delay target, and its lag is not shrinking.
          description: >-
            Compare its consume rate with the topic's produce rate. If all partitions are late, add consumers or find
            what slowed them. If one is, look at its owner and its keys.
          partitions: *partitions

      - record: kafka_lag:paged
        expr: |
          group by (kafka_cluster_alias, group) (
            ALERTS{alertname=~"KafkaConsumer(Stuck|DataLost|DataAtRisk|DelayTargetBroken)", alertstate="firing"}
          )

      # The 10m range keeps a receiver restart from announcing every old group again.
      - alert: KafkaConsumerGroupAbandoned
        expr: |
          kafka_lag:abandoned_group
          and on (kafka_cluster_alias, group) present_over_time(kafka_lag:trouble[10m])
          unless kafka_lag:paged
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has unread records and looks abandoned.
          description: >-
            It has no members, and is a console consumer or has shown no life for a day. Delete it or add it to
            group_exclude. If it should be running, start it and give it a groups entry, so that it pages.

      - alert: KafkaConsumerFallingBehind
        expr: |
          group by (kafka_cluster_alias, group) (kafka_consumer_group_status{status="falling_behind"} == 1)
          unless kafka_lag:paged
          unless kafka_lag:abandoned_group
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            reads more slowly than records arrive.
          description: Add consumers, or find what slowed them, before it breaks its delay target.
          partitions: *partitions

      - alert: KafkaConsumerBlocked
        expr: |
          group by (kafka_cluster_alias, group) (kafka_consumer_group_status{status="blocked"} == 1)
          unless kafka_lag:paged
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            An open transaction blocks group {{ $labels.group | printf "%q" }}
            on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: >-
            The fault is the producer's; restarting the consumer will not help. Find the producer with
            kafka-transactions.sh describe-producers, then restart it or abort its transaction.
          partitions: *partitions

      - alert: KafkaConsumerCommitAhead
        expr: group by (kafka_cluster_alias, group) (kafka_consumer_group_status{status="ahead"} == 1)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has a commit beyond the end of the log.
          description: >-
            It will skip records. Check whether the topic was recreated or truncated, then stop the group and reset
            its offsets.
          partitions: *partitions

      - alert: KafkaConsumerGroupMissing
        expr: |
          group by (kafka_cluster_alias, group) (kafka_consumer_group_state{state="missing", expected="true"} == 1)
          unless kafka_lag:paged
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            Cluster {{ $labels.kafka_cluster_alias | printf "%q" }} has nothing on the expected
            group {{ $labels.group | printf "%q" }}.
          description: >-
            It never started, was deleted, or its offsets expired. Check that the consumer is deployed and that its
            group id matches the groups entry.

      # One of several partitions holds over 80% of the lag and over 1000 records, and its time lag is measurable:
      # a sixth of the target is the receiver's tolerance. Share groups have no time lag and skip that test.
      - alert: KafkaConsumerHotPartition
        expr: |
          (max by (kafka_cluster_alias, group, topic) (kafka_consumer_group_lag_max) > 1000)
          / max by (kafka_cluster_alias, group, topic) (kafka_consumer_group_lag_sum) > 0.8
          and max by (kafka_cluster_alias, group, topic) (sum without (status) (kafka_consumer_group_partitions)) > 1
          unless (
            max by (kafka_cluster_alias, group, topic) (kafka_consumer_group_time_lag_max_seconds)
            <= on (kafka_cluster_alias, group) group_left ()
            max by (kafka_cluster_alias, group) (kafka_consumer_group_delay_target_seconds) / 6
          )
          unless on (kafka_cluster_alias, group, topic) (
            kafka_lag:abandoned_topic or kafka_consumer_group_status{status="blocked"} == 1
          )
          unless on (kafka_cluster_alias, group) (
            kafka_lag:paged
            or kafka_lag:abandoned_group
            or ALERTS{alertname="KafkaConsumerFallingBehind", alertstate="firing"}
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            One partition of {{ $labels.topic | printf "%q" }} holds {{ $value | humanizePercentage }} of the lag of
            group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: More consumers will not help. Look for a hot key in that partition, or a slow owner.
          partitions: >-
            {{ range printf "topk(1, kafka_consumer_group_lag{kafka_cluster_alias=%q, group=%q, topic=%q})"
            $labels.kafka_cluster_alias $labels.group $labels.topic | query }}{{ .Labels.topic }}/{{ .Labels.partition }}{{ end }}
