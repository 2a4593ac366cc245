# The pages for consumer groups, and the hand-overs between them.
#
# Series have one sample a minute. Each test looks back over its whole run and lists every alert that fired, with
# the minute in which it began and the minutes it fired in all. An extra alert, a gap or a late end fails the test.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a stalled partition pages once, names its owner, and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _ 1x1 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: _x3 1x16 stale
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", client_id="worker-1", client_host="/10.0.0.7"}'
        values: _ 1x18 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 604000x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 800x59 stale
    promql_expr_test:
      - expr: &first_minute 'min without (alertstate) (min_over_time(timestamp(ALERTS{alertstate="firing"})[2d:30s])) / 60'
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 6
      - expr: &minutes_firing 'sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"}[2d])) / 2'
        eval_time: 50m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 25
    alert_rule_test:
      - alertname: KafkaConsumerStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod", "group": "app"}
            exp_annotations:
              summary: >-
                Group "app" on cluster "prod" has unread records and makes no progress.
              description: >-
                If a partition is stalled, read its owner's log for a failing record or a hung call. If it is
                stopped or uncommitted, check that the consumer runs and commits. If it is data_lost, retention is
                deleting unread records: raise the topic's retention first.
              partitions: >-
                orders/0 stalled, owner "worker-1" at "/10.0.0.7"
              retention: >-
                6d 23h 46m 40s left on orders

  - name: a stall of one minute is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _ 1x1 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: _x3 1 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: stuck survives a 5-minute restart and the 3 minutes of behind after it
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1x19 stale _x7 1x11 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _x25 1x2 stale
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x19 stale _x4 1x34 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 48

  - name: failed scrapes do not keep stuck pending
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1x1 stale 1x1 stale 1x1 stale 1x1 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="unknown"}'
        values: _x2 1 stale _ 1 stale _ 1 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 19

  - name: a crash loop is one alert
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1x30
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: _ 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale 1 stale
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

  - name: many partitions and topics are one alert
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="2", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="refunds", partition="0", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="refunds", partition="1", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="refunds", partition="2", status="stalled"}'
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
    alert_rule_test:
      - alertname: KafkaConsumerStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod", "group": "app"}
            exp_annotations:
              summary: >-
                Group "app" on cluster "prod" has unread records and makes no progress.
              description: >-
                If a partition is stalled, read its owner's log for a failing record or a hung call. If it is
                stopped or uncommitted, check that the consumer runs and commits. If it is data_lost, retention is
                deleting unread records: raise the topic's retention first.
              partitions: >-
                orders/0 stalled; orders/1 stalled; orders/2 stalled; refunds/0 stalled; refunds/1 stalled; 6 in all
              retention: ""

  - name: an HA pair raises one alert; another cluster raises its own
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app", job="otel", instance="a:8889"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false", job="otel", instance="a:8889"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled", job="otel", instance="a:8889"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", client_id="worker-1", client_host="/10.0.0.7", job="otel", instance="a:8889"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app", job="otel", instance="a:8889"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders", job="otel", instance="a:8889"}'
        values: 604000x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders", job="otel", instance="a:8889"}'
        values: 800x59 stale
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app", job="otel", instance="b:8889"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false", job="otel", instance="b:8889"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled", job="otel", instance="b:8889"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", client_id="worker-2", client_host="/10.0.0.7", job="otel", instance="b:8889"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app", job="otel", instance="b:8889"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders", job="otel", instance="b:8889"}'
        values: 604000x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders", job="otel", instance="b:8889"}'
        values: 800x59 stale
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="dev", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="dev", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="dev", group="app", topic="orders", partition="0", status="stalled"}'
        values: _x5 1x14 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="dev", group="app"}'
            value: 8
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 28
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="dev", group="app"}'
            value: 23

  - name: an upgrade does not change the alert
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled", otel_scope_version="1"}'
        values: 1x14 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled", otel_scope_version="2"}'
        values: _x10 1x19 stale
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

  - name: quotes and braces in a group name stay text
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s", topic="orders", partition="0", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s", topic="orders"}'
        values: -5x19 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s", topic="orders"}'
        values: 900x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a\"b\\c} {{ .x }} %s"}'
            value: 28
    alert_rule_test:
      - alertname: KafkaConsumerStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod", "group": "a\"b\\c} {{ .x }} %s"}
            exp_annotations:
              summary: >-
                Group "a\"b\\c} {{ .x }} %s" on cluster "prod" has unread records and makes no progress.
              description: >-
                If a partition is stalled, read its owner's log for a failing record or a hung call. If it is
                stopped or uncommitted, check that the consumer runs and commits. If it is data_lost, retention is
                deleting unread records: raise the topic's retention first.
              partitions: >-
                orders/0 stalled
              retention: >-
                run out on orders

  - name: a group that cannot be described pages
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="unknown", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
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

  - name: a stopped consumer whose records then expire keeps its one page
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x4 0x64 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stopped"}'
        values: _x8 1x21 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: _x30 1x19 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: _x8 600x21 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: _x8 3000x21 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 69m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 11
      - expr: *minutes_firing
        eval_time: 69m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 49

  - name: a stuck group that recovers and drains never pages for delay
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="falling_behind"}'
        values: _x20 1x3 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="catching_up"}'
        values: _x24 1x35 stale
      - series: 'kafka_consumer_group_time_lag_seconds{kafka_cluster_alias="prod", group="app", topic="orders", partition="0"}'
        values: 1200x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 28

  - name: a stuck group that resumes but stays late hands over to delay
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: _x20 1x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 3
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 31.5
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 28
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 20

  - name: a late group that gets stuck hands over to stuck
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: _x20 1x9 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 8
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 23
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 15
          - labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 18

  - name: a late group that commits once in 5 minutes pages for delay
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x3 stale 1x3 stale 1x3 stale 1x3 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="stalled"}'
        values: _x4 1 stale _x3 1 stale _x3 1 stale _x3 1 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 8
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 22.5

  - name: data loss pages at once, survives a restart, and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: 1x19 stale _x4 1x4 stale
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", client_id="worker-1", client_host="/10.0.0.7"}'
        values: 1x19 stale _x4 1x4 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 1
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 40.5
    alert_rule_test:
      - alertname: KafkaConsumerDataLost
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod", "group": "app"}
            exp_annotations:
              summary: >-
                Records were deleted before group "app" on cluster "prod" read them.
              description: >-
                Raise the topic's retention to stop the loss, then get the consumer moving.
                kafka_consumer_group_lost counts the records, which must be recovered from their source.
              partitions: >-
                orders/0 data_lost, owner "worker-1" at "/10.0.0.7"

  - name: a loss seen in one scrape pages
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: _x5 1 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 6
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 11.5

  - name: a loss within tolerated_lag is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_lost{kafka_cluster_alias="prod", group="app", topic="orders", partition="0"}'
        values: 3x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a fresh receiver that meets lost and stuck partitions raises one page
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", status="behind"}'
        values: 1x2 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", status="stalled"}'
        values: _x3 1x16 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: -5x19 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x19 stale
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

  - name: data at risk pages instead of delay, survives a restart, and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x19 stale _x4 1x4 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 3600x19 stale _x4 3600x4 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 601200x19 stale _x4 601200x4 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 8
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 33.5
    alert_rule_test:
      - alertname: KafkaConsumerDataAtRisk
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod", "group": "app"}
            exp_annotations:
              summary: >-
                Retention will soon delete records that group "app" on cluster "prod" has not read.
              description: >-
                Raise the topic's retention.ms to buy time, then speed up or unblock the consumer.
              partitions: >-
                orders/0 behind
              retention: >-
                1h 0m 0s left on orders

  - name: late, then at risk, then lost is one page at a time
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x69 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x69 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x39 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: _x15 3600x29 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: _x15 601200x29 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="data_lost"}'
        values: _x40 1x4 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 69m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 8
          - labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 23
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 41
      - expr: *minutes_firing
        eval_time: 69m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 15
          - labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 18
          - labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 15.5

  - name: short retention with little lag, and five hours of headroom, are quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 590x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 10x59 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="audit"}'
        values: 18000x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="audit"}'
        values: 586800x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a backlog that drains at the edge of retention is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x3 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="catching_up"}'
        values: _x4 1x55 stale
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 600x59 stale
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 604200x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples: []

  - name: a broken delay target pages, survives a restart, and clears
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x19 stale _x4 1x4 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 8
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 33.5
    alert_rule_test:
      - alertname: KafkaConsumerDelayTargetBroken
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod", "group": "app"}
            exp_annotations:
              summary: >-
                Group "app" on cluster "prod" reads later than its delay target, and its lag is not shrinking.
              description: >-
                Compare its consume rate with the topic's produce rate. If all partitions are late, add consumers or
                find what slowed them. If one is, look at its owner and its keys.
              partitions: >-
                orders/0 behind

  - name: five late minutes are quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x4 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a draining backlog is quiet under a fresh receiver and across a restart
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x19 stale _x4 1x34 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x4 stale _x19 1x4 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="catching_up"}'
        values: _x5 1x14 stale _x9 1x29 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples: []

  - name: a behind partition of a topic whose lag shrinks is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="1", status="catching_up"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_catch_up_time_seconds{kafka_cluster_alias="prod", group="app", topic="orders"}'
        values: 900x59 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 30m
        exp_samples: []

  - name: a draining topic does not excuse a late one
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="behind"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="audit", partition="0", status="catching_up"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_catch_up_time_seconds{kafka_cluster_alias="prod", group="app", topic="audit"}'
        values: 900x59 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 8
      - expr: *minutes_firing
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 23.5

  - name: falling behind warns, and gives way to the page past the target
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_members{kafka_cluster_alias="prod", group="app"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="app", state="stable", protocol="classic", expected="false"}'
        values: 1x59 stale
      - series: 'kafka_consumer_group_delay_target_seconds{kafka_cluster_alias="prod", group="app"}'
        values: 60x59 stale
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="app", topic="orders", partition="0", status="falling_behind"}'
        values: 1x34 stale
      - series: 'kafka_consumer_group_time_lag_seconds{kafka_cluster_alias="prod", group="app", topic="orders", partition="0"}'
        values: 40x14 90x19 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerFallingBehind", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 10
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 23
      - expr: *minutes_firing
        eval_time: 59m
        exp_samples:
          - labels: '{alertname="KafkaConsumerFallingBehind", severity="warning", kafka_cluster_alias="prod", group="app"}'
            value: 13
          - labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="app"}'
            value: 23.5
