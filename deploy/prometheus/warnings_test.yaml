# The warnings for consumer groups.
#
# Series have one sample a minute. Each test looks back over its whole run and lists every alert that fired, with
# the minute in which it began and the minutes it fired in all. An extra alert, a gap or a late end fails the test.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: falling behind within the target warns and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="falling_behind"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_time_lag_seconds{kafka_cluster_alias="prod", group="app", topic="orders", partition="0"}'
        values: 40x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", status="catching_up"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_time_lag_seconds{kafka_cluster_alias="prod", group="app", topic="orders", partition="1"}'
        values: 900x59 stale
    promql_expr_test:
      - expr: &first_minute 'min without (alertstate) (min_over_time(timestamp(ALERTS{alertstate="firing"})[2d:30s])) / 60'
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerFallingBehind", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 10
      - expr: &minutes_firing 'sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"}[2d])) / 2'
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerFallingBehind", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 10

  - name: falling behind for eight minutes is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="falling_behind"}'
        values: 1x7 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: an open transaction only warns, and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _ 1x1 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="blocked"}'
        values: _x3 1x26 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 5000x29 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 5000x29 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 3x29 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x29 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerBlocked", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 13
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerBlocked", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 17

  - name: a transaction that ends in time is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="blocked"}'
        values: 1x7 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a transaction that outlasts retention pages in place of the warning
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="blocked"}'
        values: 1x29 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: _x15 3600x14 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: _x15 601200x14 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerBlocked", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 10
          - labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 23
      - expr: *minutes_firing
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerBlocked", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 13
          - labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 18.5

  - name: a commit ahead of the log warns and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="ahead"}'
        values: 1x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerCommitAhead", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 5
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerCommitAhead", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 15

  - name: a brief ahead, a rewind and unknown partitions are quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="ahead"}'
        values: 1x2 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", status="rewound"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="2", status="unknown"}'
        values: 1x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a missing group warns and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="missing", protocol="classic", expected="true"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="true"}'
        values: _x20 1x39 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupMissing", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 10
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerGroupMissing", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 10

  - name: a group that is missing while it deploys is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="missing", protocol="classic", expected="true"}'
        values: 1x7 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="true"}'
        values: _x8 1x51 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a missing group with unread records pages and does not also warn
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 0x29 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="missing", protocol="classic", expected="true"}'
        values: 1x29 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="uncommitted"}'
        values: _x3 1x26 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 6
      - expr: *minutes_firing
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 35

  - name: a hot partition warns once under an HA pair, and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app", instance="a:8889"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="orders", instance="a:8889"}'
        values: 62411x24 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="orders", instance="a:8889"}'
        values: 62583x24 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok", instance="a:8889"}'
        values: 3x24 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders", instance="a:8889"}'
        values: 40x24 stale
      - series: 'kafka_consumer_group_lag{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", instance="a:8889"}'
        values: 62411x24 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app", instance="b:8889"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="orders", instance="b:8889"}'
        values: 62411x24 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="orders", instance="b:8889"}'
        values: 62583x24 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok", instance="b:8889"}'
        values: 3x24 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders", instance="b:8889"}'
        values: 40x24 stale
      - series: 'kafka_consumer_group_lag{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", instance="b:8889"}'
        values: 62411x24 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="app", topic="orders"}'
            value: 15
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="app", topic="orders"}'
            value: 10
    alert_rule_test:
      - alertname: KafkaConsumerHotPartition
        eval_time: 20m
        exp_alerts:
          - exp_labels: {"severity": "warning", "kafka_cluster_alias": "prod", "group": "app", "topic": "orders"}
            exp_annotations:
              summary: >-
                One partition of "orders" holds 99.73% of the lag of group "app" on cluster "prod".
              description: >-
                More consumers will not help. Look for a hot key in that partition, or a slow owner.
              partitions: >-
                orders/1

  - name: a hot partition of a share group warns
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 62411x24 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 62583x24 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 3x24 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="app", topic="orders"}'
            value: 15
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="app", topic="orders"}'
            value: 10

  - name: even, small, prompt and single-partition lags are not hot
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="even"}'
        values: 5000x59 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="even"}'
        values: 15000x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="even", status="ok"}'
        values: 3x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="even"}'
        values: 40x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="small"}'
        values: 50x59 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="small"}'
        values: 50x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="small", status="ok"}'
        values: 3x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="small"}'
        values: 40x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="prompt"}'
        values: 50000x59 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="prompt"}'
        values: 50100x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="prompt", status="ok"}'
        values: 3x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="prompt"}'
        values: 4x59 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="single"}'
        values: 5000x59 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="single"}'
        values: 5000x59 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="single", status="ok"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="single"}'
        values: 40x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a stuck partition is not also hot
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1x29 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 62411x29 stale
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 62583x29 stale
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="app", topic="orders", status="ok"}'
        values: 3x29 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x29 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 38
