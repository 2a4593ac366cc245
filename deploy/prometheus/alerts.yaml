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
      # Clusters of which a receiver has gone or restarted in the last 10 minutes.
      - record: kafka_lag:restarting
        expr: |
          group by (kafka_cluster_alias) (
            (present_over_time(kafka_lag_scrape_groups[10m]) unless kafka_lag_scrape_groups)
            or changes({__name__=~"kafka_lag_start_time(_seconds)?"}[10m]) > 0
          )

      # Groups that have ended, as deleted ones do, under receivers that ran on. After a restart, a filter may hide them.
      - record: kafka_consumer_group:gone
        expr: |
          group by (kafka_cluster_alias, group) (present_over_time(kafka_consumer_group_incident[10m]))
          and on (kafka_cluster_alias) kafka_lag_scrape_groups
          unless on (kafka_cluster_alias) kafka_lag:restarting
          unless on (kafka_cluster_alias, group) kafka_consumer_group_state == 1

      - record: kafka_lag:history
        expr: max without (shard) ({__name__=~"kafka_lag_history(_seconds)?"})

      # Verdicts that do not count, since a receiver with over twice the history finds the group fine.
      - record: kafka_consumer_group:overruled
        expr: |
          (kafka_consumer_group_severity > 0) * 0 + ignoring (group, team) group_left () kafka_lag:history
          < on (kafka_cluster_alias, group) group_left () max by (kafka_cluster_alias, group) (
            (kafka_consumer_group_severity == 0) + ignoring (group, team) group_left () kafka_lag:history / 2
          )

      # Each group's incident, without the labels that name a receiver. The first of these that there is counts:
      #   1. a page;
      #   2. the last page, while receivers that have lost their store have seen neither the group at work nor a successor;
      #   3. a warning;
      #   4. the last result, for up to 10 minutes, while no receiver gives the group a severity.
      - record: kafka_consumer_group:incident
        expr: |
          group by (kafka_cluster_alias, group, team, kind, severity, cause, url) (
            kafka_consumer_group_incident{severity="2"} == 1
              and on (kafka_cluster_alias, group) (kafka_consumer_group_severity == 2 unless kafka_consumer_group:overruled)
            or on (kafka_cluster_alias, group)
            kafka_consumer_group:incident{severity="2"}
              and on (kafka_cluster_alias, group) kafka_consumer_group_incident{kind=~"unconfirmed|abandoned"} == 1
              unless on (kafka_cluster_alias, group) kafka_consumer_group_incident{cause="replaced"} == 1
              unless on (kafka_cluster_alias, group) kafka_consumer_group_severity == 0
              unless on (kafka_cluster_alias, group) kafka_consumer_group_incident{kind!~"unconfirmed|abandoned", severity="1"} == 1
            or on (kafka_cluster_alias, group)
            kafka_consumer_group_incident{severity="1"} == 1
              and on (kafka_cluster_alias, group) (kafka_consumer_group_severity == 1 unless kafka_consumer_group:overruled)
            or on (kafka_cluster_alias, group)
            kafka_consumer_group:incident
              and on (kafka_cluster_alias, group) last_over_time(kafka_consumer_group_severity[10m]) > 0
              unless on (kafka_cluster_alias, group) kafka_consumer_group_severity
              unless on (kafka_cluster_alias, group) kafka_consumer_group:gone
          )

      # The outage that a page began in, if any. It stays, since another value of a label would be a new alert.
      - record: kafka_consumer_group:outage
        expr: |
          topk by (kafka_cluster_alias, group) (1, group by (kafka_cluster_alias, group, outage) (
            kafka_consumer_group:outage or on (kafka_cluster_alias, group) kafka_consumer_group_incident{severity="2"} == 1
          ))
          and on (kafka_cluster_alias, group) kafka_consumer_group:incident{severity="2"}

      - alert: KafkaConsumerStuck
        expr: |
          group without (kind, cause, url) (
            kafka_consumer_group:incident{kind="stuck"} * on (kafka_cluster_alias, group) group_left (outage) kafka_consumer_group:outage
            or on (kafka_cluster_alias, group) kafka_consumer_group:incident{kind="stuck"}
          )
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
          action: &action >-
            {{ $cause := "" -}}
            {{ with printf "kafka_consumer_group:incident{kafka_cluster_alias=%q, group=%q}" $labels.kafka_cluster_alias $labels.group
            | query | sortByLabel "cause" }}{{ $cause = first . | label "cause" }}{{ end -}}
            {{ if eq $cause "members_gone" }}Find out why the consumer's process ended, and start it again.
            {{- else if eq $cause "rebalance_loop" }}Look for restarts of the members, or for polls that take longer than
            max.poll.interval.ms. If they crash, look at the records at or after that offset with kafkalag peek.
            {{- else if eq $cause "poison_record" }}A record at or after that offset may fail. Look at it with kafkalag peek, read the
            owner's log, and restart the owner once before you skip anything.
            {{- else if eq $cause "member_hung" }}Take a thread dump of the owner, and then restart it.
            {{- else if eq $cause "all_hung" }}Check what the members depend on, such as a database, and read their logs.
            {{- else if eq $cause "one_broker" }}The client no longer fetches from one broker. Restart the client.
            {{- else if eq $cause "kafka" }}The fault is Kafka's, and the cluster has an alert of its own. Leave the consumer as it is.
            {{- else if eq $cause "open_transaction" }}Restart the producer, or abort its transaction with kafka-transactions.
            {{- else if eq $cause "rewind_loop" }}The consumer keeps seeking back. Read its log for the error that makes it do so.
            {{- else if eq $cause "not_subscribed" }}Its members read none of the group's topics. Check the topic names in its last deploy.
            {{- else if eq $cause "unassigned" }}No member has been given the partition. Restart one member, but if auto.offset.reset is
            latest, first commit the partition's start, or its records are skipped.
            {{- else if eq $cause "replaced" }}Another group has taken over. Check that it has read what this one left.
            {{- else if eq $cause "traffic_surge" }}Add consumers, or find the producer behind the surge.
            {{- else if eq $cause "consumer_slowed" }}Look for a recent deploy or a slow dependency before you add consumers.
            {{- else if eq $cause "member_slowed" }}One member is slow. Look at the owner's host and log, and then restart it.
            {{- else if eq $cause "hot_partition" }}Look for a hot key in that partition. More consumers will not help.
            {{- else if printf "kafka_lag:incident{kafka_cluster_alias=%q}" $labels.kafka_cluster_alias | query }}Kafka has trouble of its
            own meanwhile. If the consumer writes to the partitions that it affects, wait for Kafka.
            {{- end }}
          url: &url >-
            {{ with printf "kafka_consumer_group:incident{kafka_cluster_alias=%q, group=%q, url!=''}" $labels.kafka_cluster_alias $labels.group
            | query | sortByLabel "url" }}{{ first . | label "url" }}{{ end }}
          # The first five partitions that are not ok, with their offsets and owners. With no series by partition, their
          # numbers by topic.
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
            {{ range printf "max(kafka_consumer_group_stuck_offset{%s, topic=%q, partition=%q})" $in $s.Labels.topic $s.Labels.partition
            | query }} at offset {{ printf "%.0f" .Value }}{{ end -}}
            {{ if $s.Labels.client_host }}, {{ if eq $s.Labels.status "stopped" }}last {{ end -}}
            owner {{ printf "%q at %q" $s.Labels.client_id $s.Labels.client_host }}{{ end -}}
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
          action: *action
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
          action: *action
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
          action: *action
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
          action: *action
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
          action: *action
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
          action: *action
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
            If it should be running, start it and give it a groups entry, so that it pages. Delete it only once you know
            that it is retired: a weekly job looks the same between runs.
          cause: *cause
          url: *url
          partitions: *partitions
          time_lag: *time_lag

      # Each topic's incident, once, however many shards report it. The last result stands for up to 10 minutes while
      # no receiver gives the topic a severity.
      - record: kafka_topic:incident
        expr: |
          group by (kafka_cluster_alias, topic, team, kind, severity, url) (
            kafka_topic_incident == 1 and on (kafka_cluster_alias, topic) kafka_topic_severity > 0
            or on (kafka_cluster_alias, topic)
            kafka_topic:incident
              and on (kafka_cluster_alias, topic) last_over_time(kafka_topic_severity[10m]) > 0
              unless on (kafka_cluster_alias, topic) kafka_topic_severity
          )

      # These two are warnings, unless the topic's entry has page: true.
      - alert: KafkaTopicSilent
        expr: group without (kind, url) (kafka_topic:incident{kind="silent"})
        labels: *page
        annotations:
          summary: >-
            Topic {{ $labels.topic | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            has got no record for longer than it should, so its readers' data may be stale.
          description: >-
            Check that its producer runs, and read its log. If the topic may be quiet for so long, give it an entry
            under topics with silent_after.
          last_record: >-
            {{ range printf "max({__name__=~'kafka_topic_idle_time(_seconds)?', kafka_cluster_alias=%q, topic=%q})"
            $labels.kafka_cluster_alias $labels.topic | query }}{{ .Value | humanizeDuration }} ago{{ end }}
          url: &topic_url >-
            {{ with printf "kafka_topic:incident{kafka_cluster_alias=%q, topic=%q, url!=''}" $labels.kafka_cluster_alias $labels.topic
            | query | sortByLabel "url" }}{{ first . | label "url" }}{{ end }}

      - alert: KafkaTopicDeadLetters
        expr: group without (kind, url) (kafka_topic:incident{kind="dead_letters"})
        labels: *page
        annotations:
          summary: >-
            The dead-letter topic {{ $labels.topic | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            gets far more records than usual.
          description: >-
            A consumer fails on records and sets them aside, so its lag may be zero. Read the headers of the newest
            ones, or its log. kafkalag topics tells the count, the source and its groups.
          rate: >-
            {{ range printf "max({__name__=~'kafka_topic_produce_rate(_per_second)?', kafka_cluster_alias=%q, topic=%q})"
            $labels.kafka_cluster_alias $labels.topic | query }}{{ .Value | printf "%.1f" }} records/s{{ end }}
          url: *topic_url

      # Kafka's own trouble. A receiver that restarts takes minutes to find it again, so the last result stands meanwhile.
      - record: kafka_lag:incident
        expr: |
          group by (kafka_cluster_alias, kind) (
            kafka_lag_incident{kind!="cannot_read"} == 1
            or kafka_lag:incident and on (kafka_cluster_alias) kafka_lag:restarting
          )

      - alert: KafkaPartitionsOffline
        expr: group without (kind) (kafka_lag:incident{kind="partitions_offline"})
        labels: {severity: critical}
        annotations:
          summary: Partitions of cluster {{ $labels.kafka_cluster_alias | printf "%q" }} have no leader, so nobody can read or write them.
          description: >-
            Start the broker that has their last replica. The status page names the broker, the partitions and their
            readers, and kafka-topics.sh --describe --unavailable-partitions lists the partitions.

      - alert: KafkaTooFewReplicas
        expr: group without (kind) (kafka_lag:incident{kind="too_few_replicas"})
        labels: {severity: critical}
        annotations:
          summary: >-
            Partitions of cluster {{ $labels.kafka_cluster_alias | printf "%q" }} have too few replicas in sync, so
            records or commits are held back.
          description: >-
            Bring back the brokers that have fallen out of sync. The status page names them, and
            kafka-topics.sh --describe --under-min-isr-partitions lists the partitions.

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

      # Severity 2 is also Kafka's own trouble, which has other alerts. A receiver that restarts takes minutes to reach 2
      # again, so the last result stands until one can read Kafka.
      - record: kafka_lag:cannot_read
        expr: |
          group by (kafka_cluster_alias, shard) (
            kafka_lag_incident{kind="cannot_read"} == 1
            or (kafka_lag_severity == 2 unless on (kafka_cluster_alias, shard) kafka_lag_incident == 1)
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

      # Severity 1 is lasting errors, no groups, a store that fails, or a receiver that has yet to read Kafka. The last
      # raises nothing.
      - alert: KafkaLagScrapeErrors
        expr: |
          group by (kafka_cluster_alias) (
            kafka_lag_severity == 1
            unless kafka_lag_up == 0
            unless (kafka_lag_store_up == 0 unless ignoring (reason) max_over_time(kafka_lag_scrape_errors[3m]) > 0)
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

      # A store is locked for a moment when two collectors overlap.
      - alert: KafkaLagStoreFailing
        expr: group by (kafka_cluster_alias) (kafka_lag_store_up == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A lag receiver for cluster {{ $labels.kafka_cluster_alias | printf "%q" }} cannot use its store.
          description: >-
            It still watches and pages, but a restart would make it forget habits and open incidents. Its status page
            and its log give the reason, such as a full disk or another collector on the same folder.
