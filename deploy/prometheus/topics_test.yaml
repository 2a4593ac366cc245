# The alerts about topics. Series have one sample a minute. As in receiver_test.yaml, each test lists every alert that
# fired, with the minutes for which it did.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a silent topic that two shards report is one warning, which ends with the next record
    interval: 1m
    input_series:
      - series: 'kafka_topic_severity{kafka_cluster_alias="prod", shard="0", topic="orders", team="shop"}'
        values: 0x4 1x9 0x20
      - series: 'kafka_topic_incident{kafka_cluster_alias="prod", shard="0", topic="orders", team="shop", kind="silent", severity="1", url="http://lag-0/#topics"}'
        values: _x5 1x9 stale
      - series: 'kafka_topic_severity{kafka_cluster_alias="prod", shard="1", topic="orders", team="shop"}'
        values: 0x5 1x8 0x20
      - series: 'kafka_topic_incident{kafka_cluster_alias="prod", shard="1", topic="orders", team="shop", kind="silent", severity="1", url="http://lag-1/#topics"}'
        values: _x6 1x8 stale
      - series: 'kafka_topic_idle_time_seconds{kafka_cluster_alias="prod", shard="0", topic="orders"}'
        values: 600+60x14
    promql_expr_test:
      - expr: &minutes_firing 'sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"}[2d])) / 2'
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaTopicSilent", severity="warning", kafka_cluster_alias="prod", topic="orders", team="shop"}'
            value: 10
    alert_rule_test:
      - alertname: KafkaTopicSilent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, kafka_cluster_alias: prod, topic: orders, team: shop}
            exp_annotations:
              summary: Topic "orders" on cluster "prod" has got no record for longer than it should, so its readers' data may be stale.
              description: >-
                Check that its producer runs, and read its log. If the topic may be quiet for so long, give it an entry
                under topics with silent_after.
              last_record: 20m 0s ago
              url: http://lag-0/#topics

  - name: dead letters page if an entry says so, through a restart, and for 10 minutes after the receiver is gone
    interval: 1m
    input_series:
      - series: 'kafka_topic_severity{kafka_cluster_alias="prod", topic="orders.DLT"}'
        values: 2x9 stale _x4 2x4 stale
      - series: 'kafka_topic_incident{kafka_cluster_alias="prod", topic="orders.DLT", kind="dead_letters", severity="2"}'
        values: 1x9 stale _x4 1x4 stale
      - series: 'kafka_topic_produce_rate_per_second{kafka_cluster_alias="prod", topic="orders.DLT"}'
        values: 12.5x9
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaTopicDeadLetters", severity="critical", kafka_cluster_alias="prod", topic="orders.DLT"}'
            value: 29
    alert_rule_test:
      - alertname: KafkaTopicDeadLetters
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, kafka_cluster_alias: prod, topic: orders.DLT}
            exp_annotations:
              summary: The dead-letter topic "orders.DLT" on cluster "prod" gets far more records than usual.
              description: >-
                A consumer fails on records and sets them aside, so its lag may be zero. Read the headers of the newest
                ones, or its log. kafkalag topics tells the count, the source and its groups.
              rate: 12.5 records/s
              url: ""

  - name: an ended series that a backend keeps at 0 is no incident
    interval: 1m
    input_series:
      - series: 'kafka_topic_severity{kafka_cluster_alias="prod", topic="orders"}'
        values: 0x20
      - series: 'kafka_topic_incident{kafka_cluster_alias="prod", topic="orders", kind="silent", severity="1"}'
        values: 0x20
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 20m
        exp_samples: []
