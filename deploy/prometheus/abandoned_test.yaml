# Which groups and topics count as abandoned, and so do not page.
#
# Series have one sample a minute. Each test looks back over its whole run and lists every alert that fired, with
# the minute in which it began and the minutes it fired in all. An extra alert, a gap or a late end fails the test.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: an old empty group warns, across a restart, and clears once deleted
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 0x19 stale _x4 0x14 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="empty", protocol="classic", expected="false"}'
        values: 1x19 stale _x4 1x14 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: 1x19 stale _x7 1x11 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _x25 1x2 stale
      - series: 'kafka_consumer_group_consume_rate_per_second{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 0x19 stale _x7 0x11 stale
    promql_expr_test:
      - expr: &first_minute 'min without (alertstate) (min_over_time(timestamp(ALERTS{alertstate="firing"})[2d:30s])) / 60'
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 15
      - expr: &minutes_firing 'sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"}[2d])) / 2'
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 34.5

  - name: an old empty group that is caught up is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="empty", protocol="classic", expected="false"}'
        values: 1x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: an old empty group does not page for lost or expiring data
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="empty", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: -5x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x59 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 15
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 15.5

  - name: an expected empty group pages
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="empty", protocol="classic", expected="true"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: 1x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 28

  - name: a service with no entry that dies pages for a day, then warns
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 2x4 0x1494 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: _x8 1x1491 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 1490m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 11
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 1470
      - expr: *minutes_firing
        eval_time: 1490m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 1444
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 20.5

  - name: a consumer that commits without joining pages when it stops
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="empty", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_consume_rate_per_second{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 50x7 0x51 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: _x8 1x11 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 11
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 20

  - name: console consumers that left only warn
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="console-consumer-4711"}'
        values: 1x4 0x54 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="console-consumer-4711", state="stable", protocol="classic", expected="false"}'
        values: 1x4 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="console-consumer-4711", state="empty", protocol="classic", expected="false"}'
        values: _x5 1x54 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="console-consumer-4711", topic="orders", partition="0", status="stopped"}'
        values: _x8 1x51 stale
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="console-share-consumer"}'
        values: 1x4 0x54 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="console-share-consumer", state="stable", protocol="classic", expected="false"}'
        values: 1x4 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="console-share-consumer", state="empty", protocol="classic", expected="false"}'
        values: _x5 1x54 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="console-share-consumer", topic="orders", partition="0", status="stopped"}'
        values: _x8 1x51 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="console-consumer-4711"}'
            value: 23
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="console-share-consumer"}'
            value: 23
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="console-consumer-4711"}'
            value: 7.5
          - labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="console-share-consumer"}'
            value: 7.5

  - name: a console consumer that is still a member pages
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="console-consumer-4711"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="console-consumer-4711", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="console-consumer-4711", topic="orders", partition="0", status="stalled"}'
        values: 1x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="console-consumer-4711"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="console-consumer-4711"}'
            value: 28

  - name: an abandoned topic is quiet through a restart, an empty group and retention
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x9 stale _x4 1x9 0x14 1x29 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="true"}'
        values: 1x9 stale _x4 1x9 stale _x14 1x29 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="empty", protocol="classic", expected="true"}'
        values: _x25 1x14 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 0x9 stale _x4 0x54 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="audit", status="ok"}'
        values: 1x9 stale _x4 1x54 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="unsubscribed"}'
        values: 1x9 stale _x7 1x6 stale _x14 1x4 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _x15 1x2 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: _x25 1x14 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: _x45 1x24 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: -5x9 stale _x4 -5x54 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x9 stale _x4 900x54 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 69m
        exp_samples: []

  - name: an abandoned topic first met as data_lost is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="audit", status="ok"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: -5x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: an owned topic first met as data_lost pages
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="audit", status="ok"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", client_id="worker-1", client_host="/10.0.0.7"}'
        values: 1x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 1
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 30.5

  - name: an abandoned topic pages again once it has an owner
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="audit", status="ok"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="unsubscribed"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: _x10 1x9 stale
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", client_id="worker-1", client_host="/10.0.0.7"}'
        values: _x10 1x9 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 13
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 18

  - name: an abandoned topic pages again once an entry lists it
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="audit", status="ok"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="unsubscribed"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: _x10 1x9 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 13
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 18

  - name: an abandoned topic does not hide a stuck one
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 0x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="audit", status="ok"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="unsubscribed"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="audit", partition="0", status="stalled"}'
        values: 1x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 28
