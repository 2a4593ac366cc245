# Alerts for the kafka_lag receiver. docs/alerts.md is the manual.
#
# The receiver decides what is an incident and has done all the waiting, so these rules only compare.
# Order matters within a group: a rule reads what the rules above it wrote in the same evaluation.
# Names from Kafka are untrusted: templates pass them through printf "%q".
# Backends disagree on the suffix of a metric with a unit, so annotations match such a name by its start.
groups:
  - name: kafka-lag-consumers
    interval: 30s
    rules:
      # Groups that have ended, as deleted ones do, while all receivers of their cluster go on listing groups.
      - record: kafka_consumer_group:gone
        expr: |
          group by (kafka_cluster_alias, group) (present_over_time(kafka_consumer_group_incident[10m]))
          and on (kafka_cluster_alias) kafka_lag_scrape_groups
          unless on (kafka_cluster_alias) (present_over_time(kafka_lag_scrape_groups[10m]) unless kafka_lag_scrape_groups)
          unless on (kafka_cluster_alias, group) kafka_consumer_group_state == 1

      # Each group's incident, without the labels that name a receiver. Of a pair, the graver counts. While no receiver
      # gives the group a severity, the last result stands for up to 10 minutes.
      - record: kafka_consumer_group:incident
        expr: |
          group by (kafka_cluster_alias, group, team, kind, severity, cause, url) (
            kafka_consumer_group_incident{severity="2"} == 1 and on (kafka_cluster_alias, group) kafka_consumer_group_severity == 2
            or on (kafka_cluster_alias, group)
            kafka_consumer_group_incident{severity="1"} == 1 and on (kafka_cluster_alias, group) kafka_consumer_group_severity == 1
            or on (kafka_cluster_alias, group)
            kafka_consumer_group:incident
              and on (kafka_cluster_alias, group) last_over_time(kafka_consumer_group_severity[10m]) > 0
              unless on (kafka_cluster_alias, group) kafka_consumer_group_severity
              unless on (kafka_cluster_alias, group) kafka_consumer_group:gone
          )

      - alert: KafkaConsumerStuck
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="stuck"})
        # An entry with page: false makes a warning of each of these five.
        labels: &page
          severity: '{{ if eq $labels.severity "2" }}critical{{ else }}warning{{ end }}'
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has unread records and makes no progress.
          description: >-
            If a partition is stalled, read its owner's log for a failing record or a hung call. If it is stopped or
            uncommitted, check that the consumer runs and commits.
          cause: &cause >-
            {{ with printf "kafka_consumer_group:incident{kafka_cluster_alias=%q, group=%q}" $labels.kafka_cluster_alias $labels.group
            | query | sortByLabel "cause" }}{{ first . | label "cause" }}{{ end }}
          url: &url >-
            {{ with printf "kafka_consumer_group:incident{kafka_cluster_alias=%q, group=%q, url!=''}" $labels.kafka_cluster_alias $labels.group
            | query | sortByLabel "url" }}{{ first . | label "url" }}{{ end }}
          # The first five partitions that are not ok, with their owners. With no series by partition, their numbers by topic.
          partitions: &partitions >-
            {{ $in := printf "kafka_cluster_alias=%q, group=%q" $labels.kafka_cluster_alias $labels.group -}}
            {{ $bad := printf "%s, status!~'ok|unknown|rewound|unsubscribed'" $in -}}
            {{ $status := printf "group by (topic, partition, status) (kafka_consumer_group_status{%s} == 1)" $bad -}}
            {{ $all := printf "%s * on (topic, partition) group_left (client_id, client_host)
            topk by (topic, partition) (1, kafka_consumer_group_owner{%s} == 1) or on (topic, partition) %s
            or on () max by (topic, status) (kafka_consumer_group_partitions{%s} > 0)" $status $in $status $bad
            | query | sortByLabel "status" | sortByLabel "partition" | sortByLabel "topic" -}}
            {{ range $i, $s := $all }}{{ if lt $i 5 }}{{ if $i }}; {{ end -}}
            {{ $s.Labels.topic }}{{ with $s.Labels.partition }}/{{ . }}{{ else }}: {{ $s.Value }}{{ end }} {{ $s.Labels.status -}}
            {{ if $s.Labels.client_host }}, owner {{ printf "%q at %q" $s.Labels.client_id $s.Labels.client_host }}{{ end -}}
            {{ end }}{{ end }}{{ if gt (len $all) 5 }}; {{ len $all }} in all{{ end }}
          time_lag: &time_lag >-
            {{ $in := printf "kafka_cluster_alias=%q, group=%q" $labels.kafka_cluster_alias $labels.group -}}
            {{ range printf "topk(1, {__name__=~'kafka_consumer_group_time_lag_max.*', %s}
            unless on (topic) kafka_consumer_group_partitions{%[1]s, status='unsubscribed'} > 0)" $in | query -}}
            {{ humanizeDuration .Value }} on {{ .Labels.topic }}{{ end }}
          retention: &retention >-
            {{ $in := printf "kafka_cluster_alias=%q, group=%q" $labels.kafka_cluster_alias $labels.group -}}
            {{ range printf "bottomk(1, {__name__=~'kafka_consumer_group_retention_headroom.*', %s}
            unless on (topic) kafka_consumer_group_partitions{%[1]s, status='unsubscribed'} > 0)" $in | query -}}
            {{ if gt .Value 0.0 }}{{ humanizeDuration .Value }} left{{ else }}run out{{ end }} on {{ .Labels.topic }}{{ end }}

      - alert: KafkaConsumerBlocked
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="blocked"})
        labels: *page
        annotations:
          summary: >-
            An open transaction blocks group {{ $labels.group | printf "%q" }}
            on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: >-
            The fault is the producer's; restarting the consumer will not help. Find the producer on the group's page or
            with kafka-transactions.sh describe-producers, then restart it or abort its transaction.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag
          retention: *retention

      - alert: KafkaConsumerDataLost
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="data_lost"})
        labels: *page
        annotations:
          summary: >-
            Records were deleted or skipped before group {{ $labels.group | printf "%q" }}
            on cluster {{ $labels.kafka_cluster_alias | printf "%q" }} read them.
          description: >-
            Raise the topic's retention to stop the loss, then get the consumer moving. kafka_consumer_group_lost counts
            the records, which must be recovered from their source.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag

      - alert: KafkaConsumerDataAtRisk
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="data_at_risk"})
        labels: *page
        annotations:
          summary: >-
            Retention will soon delete records that group {{ $labels.group | printf "%q" }}
            on cluster {{ $labels.kafka_cluster_alias | printf "%q" }} has not read.
          description: Raise the topic's retention to buy time, then speed up or unblock the consumer.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag
          retention: *retention

      - alert: KafkaConsumerDelayTargetBroken
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="late"})
        labels: *page
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            reads later than its delay target, and its lag is not shrinking.
          description: >-
            Compare its consume rate with the topic's produce rate. If all partitions are late, add consumers or find
            what slowed them. If one is, look at its owner and its keys.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag

      - alert: KafkaConsumerUnconfirmed
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="unconfirmed"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            may be in trouble, but too little is known of how it usually works.
          description: >-
            Check that the consumer runs. If it should never pause this long, write stall_after in its groups entry.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag

      - alert: KafkaConsumerFallingBehind
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="falling_behind"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            reads more slowly than records arrive.
          description: Add consumers, or find what slowed them, before it breaks its delay target.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag

      # Its topic is the one with the highest lag on a partition, among those where one holds most of the lag.
      - alert: KafkaConsumerHotPartition
        expr: |
          group without (kind, cause, url) (
            kafka_consumer_group:incident{kind="hot_partition"} * on (kafka_cluster_alias, group) group_left (topic)
              topk by (kafka_cluster_alias, group) (
                1, max_over_time(kafka_consumer_group_lag_max[10m]) > max_over_time(kafka_consumer_group_lag_sum[10m]) / 2
              )
            or on (kafka_cluster_alias, group) kafka_consumer_group:incident{kind="hot_partition"}
          )
        labels: {severity: warning}
        annotations:
          summary: >-
            One partition{{ with $labels.topic }} of {{ printf "%q" . }}{{ end }} holds most of the lag of
            group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: More consumers will not help. Look for a hot key in that partition, or a slow owner.
          cause: *cause
          url: *url
          time_lag: *time_lag
          partitions: >-
            {{ range printf "topk(1, kafka_consumer_group_lag{kafka_cluster_alias=%q, group=%q, topic=%q})"
            $labels.kafka_cluster_alias $labels.group $labels.topic | query }}{{ .Labels.topic }}/{{ .Labels.partition }}{{ end }}

      - alert: KafkaConsumerCommitAhead
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="ahead"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has a commit beyond the end of the log.
          description: >-
            It will skip records. Check whether the topic was recreated or truncated, then stop the group and reset its
            offsets.
          cause: *cause
          url: *url
          partitions: *partitions

      - alert: KafkaConsumerGroupMissing
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="missing"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Cluster {{ $labels.kafka_cluster_alias | printf "%q" }} has nothing on the expected
            group {{ $labels.group | printf "%q" }}.
          description: >-
            It never started, was deleted, or its offsets expired. Check that the consumer is deployed and that its
            group id matches the groups entry.
          cause: *cause
          url: *url

      - alert: KafkaConsumerGroupAbandoned
        expr: group without (kind, cause, url) (kafka_consumer_group:incident{kind="abandoned"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has unread records and looks abandoned.
          description: >-
            Delete it or add it to group_exclude. If it should be running, start it and give it a groups entry, so that
            it pages.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag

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

      # A receiver that restarts takes minutes to reach 2 again, so the last result stands until one can read Kafka.
      - record: kafka_lag:cannot_read
        expr: |
          group by (kafka_cluster_alias, shard) (
            kafka_lag_severity == 2
            or kafka_lag:cannot_read
              and on (kafka_cluster_alias, shard) present_over_time(kafka_lag_severity[10m])
              unless on (kafka_cluster_alias, shard) (kafka_lag_severity == 0 or kafka_lag_up == 1)
          )

      - alert: KafkaLagCannotReadKafka
        expr: group by (kafka_cluster_alias) (kafka_lag:cannot_read)
        labels:
          severity: critical
        annotations:
          summary: >-
            A lag receiver cannot read cluster {{ $labels.kafka_cluster_alias | printf "%q" }}: lag is unknown, not zero.
          description: >-
            No broker answers it. Read the error in the collector's log, then check the brokers,
            the network and the credentials.
          reasons: &reasons >-
            {{ range $i, $s := printf "max by (reason) (max_over_time(kafka_lag_scrape_errors{kafka_cluster_alias=%q}[3m])) > 0"
            $labels.kafka_cluster_alias | query | sortByLabel "reason" }}{{ if $i }}, {{ end }}{{ $s.Labels.reason }}{{ end }}

      # Severity 1 is lasting errors, no groups, or a receiver that has yet to read Kafka. The last raises nothing.
      - alert: KafkaLagScrapeErrors
        expr: |
          group by (kafka_cluster_alias) (
            kafka_lag_severity == 1
            unless kafka_lag_up == 0
            unless (kafka_lag_scrape_groups == 0 unless ignoring (reason) kafka_lag_scrape_errors > 0)
          )
          unless on (kafka_cluster_alias) kafka_lag:cannot_read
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
          and on (kafka_cluster_alias) kafka_lag_severity == 1
          unless on (kafka_cluster_alias) kafka_lag_scrape_errors > 0
        labels:
          severity: warning
        annotations:
          summary: No consumer groups are visible on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}.
          description: >-
            Kafka hides groups that ACLs deny, without an error. Check that the receiver may Describe groups, then
            check group_match and group_exclude.
