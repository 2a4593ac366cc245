# An optional alert for teams with an objective: 99% of the time within the delay target, over 30 days.
# docs/alerts.md is the manual. For another objective, change each 0.01 to the share of time that may be late.
#
# Backends disagree on the suffixes of these two counters, so they are matched by the start of their names.
groups:
  - name: kafka-lag-objective
    interval: 1m
    rules:
      - record: kafka_consumer_group:late:ratio_rate5m
        expr: |
          sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_late_time.*"}[5m]))
          / sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_watched_time.*"}[5m]))

      - record: kafka_consumer_group:late:ratio_rate30m
        expr: |
          sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_late_time.*"}[30m]))
          / sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_watched_time.*"}[30m]))

      - record: kafka_consumer_group:late:ratio_rate1h
        expr: |
          sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_late_time.*"}[1h]))
          / sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_watched_time.*"}[1h]))

      - record: kafka_consumer_group:late:ratio_rate6h
        expr: |
          sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_late_time.*"}[6h]))
          / sum by (kafka_cluster_alias, group) (rate({__name__=~"kafka_consumer_group_watched_time.*"}[6h]))

      # 2% of the month's budget has gone in an hour, or 5% in six. The short window clears the alert soon after recovery.
      # A group that was watched for under half of the long window has too little of it for a ratio.
      - alert: KafkaConsumerBudgetBurn
        expr: |
          group by (kafka_cluster_alias, group) (
            kafka_consumer_group:late:ratio_rate1h > 14.4 * 0.01 and kafka_consumer_group:late:ratio_rate5m > 14.4 * 0.01
              and count_over_time(kafka_consumer_group:late:ratio_rate5m[1h]) > 30
            or
            kafka_consumer_group:late:ratio_rate6h > 6 * 0.01 and kafka_consumer_group:late:ratio_rate30m > 6 * 0.01
              and count_over_time(kafka_consumer_group:late:ratio_rate5m[6h]) > 180
          )
          * on (kafka_cluster_alias, group) group_left (team)
          topk by (kafka_cluster_alias, group) (1, group by (kafka_cluster_alias, group, team) (kafka_consumer_group_severity))
        labels:
          severity: warning
        annotations:
          summary: >-
            Group {{ $labels.group | printf "%q" }} on cluster {{ $labels.kafka_cluster_alias | printf "%q" }}
            is over its delay target too often to meet its objective.
          description: Graph its time lag against the target, and find what the late periods have in common.
