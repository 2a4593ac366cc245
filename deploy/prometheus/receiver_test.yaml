# The alerts about the receiver itself.
#
# Series have one sample a minute. Each test looks back over its whole run and lists every alert that fired, with
# the minute in which it began and the minutes it fired in all. An extra alert, a gap or a late end fails the test.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: an outage is one page, which survives a restart and clears
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 0x19 stale _x4 0x14 1x29 stale
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="unreachable"}'
        values: 1x19 stale _x4 1x14 0x29 stale
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 1x2 2x16 stale _x4 1x2 2x11 0x29 stale
    promql_expr_test:
      - expr: &first_minute 'min without (alertstate) (min_over_time(timestamp(ALERTS{alertstate="firing"})[2d:30s])) / 60'
        eval_time: 69m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 3
      - expr: &minutes_firing 'sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"}[2d])) / 2'
        eval_time: 69m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 37
    alert_rule_test:
      - alertname: KafkaLagCannotReadKafka
        eval_time: 10m
        exp_alerts:
          - exp_labels: {"severity": "critical", "kafka_cluster_alias": "prod"}
            exp_annotations:
              summary: >-
                A lag receiver cannot read cluster "prod": lag is unknown, not zero.
              description: >-
                No broker answers it. Read the error in the collector's log, then check the
                brokers, the network and the credentials.
              reasons: >-
                unreachable

  - name: a two-minute outage at the start is quiet
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 0x1 1x58
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 1x1 0x58
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="unreachable"}'
        values: 1x1 0x58
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples: []

  - name: one blind shard pages
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", shard="0"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod", shard="0"}'
        values: 0x59
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", shard="1"}'
        values: 0x19 1x39
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod", shard="1"}'
        values: 1x2 2x16 0x39
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 17

  - name: one blind receiver of a pair pages
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", instance="x"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod", instance="x"}'
        values: 0x59
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", instance="y"}'
        values: 0x19 1x39
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod", instance="y"}'
        values: 1x2 2x16 0x39
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 3
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 17

  - name: a gap after an outage does not bring its page back
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 0x9 1 stale _x3 1x40
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 2x9 0 stale _x3 0x40
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 0
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagCannotReadKafka", severity="critical", kafka_cluster_alias="prod"}'
            value: 10

  - name: partial errors warn and clear
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 0x9 1x9 0x39
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 3x59
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="no_leader"}'
        values: 2x19 0x39
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="timeout"}'
        values: 1x19 0x39
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="other"}'
        values: 0x59
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagScrapeErrors", severity="warning", kafka_cluster_alias="prod"}'
            value: 10
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagScrapeErrors", severity="warning", kafka_cluster_alias="prod"}'
            value: 10
    alert_rule_test:
      - alertname: KafkaLagScrapeErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {"severity": "warning", "kafka_cluster_alias": "prod"}
            exp_annotations:
              summary: >-
                A lag receiver keeps failing to read part of cluster "prod".
              description: >-
                What it cannot read is unknown and raises no alerts. The collector's log names the broker, group or
                topic.
              reasons: >-
                no_leader, timeout

  - name: errors between two samples warn
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 0x9 1x9 0x39
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 3x59
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="timeout"}'
        values: 0x59
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagScrapeErrors", severity="warning", kafka_cluster_alias="prod"}'
            value: 10
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagScrapeErrors", severity="warning", kafka_cluster_alias="prod"}'
            value: 10

  - name: errors that do not last are quiet
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 0x59
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="timeout"}'
        values: 1x4 0x54
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples: []

  - name: Kafka's own trouble has its own alerts, which last through a restart
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x40
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 2x14 0x2 2x11 0x10
      - series: 'kafka_lag_start_time_seconds{kafka_cluster_alias="prod"}'
        values: 0x14 900x25
      - series: 'kafka_lag_incident{kafka_cluster_alias="prod", kind="partitions_offline"}'
        values: 1x14 stale _x2 1x11 stale
      - series: 'kafka_lag_incident{kafka_cluster_alias="prod", kind="too_few_replicas"}'
        values: 1x4 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaPartitionsOffline", severity="critical", kafka_cluster_alias="prod"}', value: 30}
          - {labels: '{alertname="KafkaTooFewReplicas", severity="critical", kafka_cluster_alias="prod"}', value: 5}

  - name: a store that keeps failing is one warning, and a moment of it is none
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x40
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 1 0x8 1x19 0x10
      - series: 'kafka_lag_store_up{kafka_cluster_alias="prod"}'
        values: 0 1x8 0x19 1x10
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 3x40
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="timeout"}'
        values: 0x40
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaLagStoreFailing", severity="warning", kafka_cluster_alias="prod"}', value: 15}

  - name: no groups warns and clears
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 0x14 1x9 0x34
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 0x24 3x34
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagNoGroups", severity="warning", kafka_cluster_alias="prod"}'
            value: 15
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagNoGroups", severity="warning", kafka_cluster_alias="prod"}'
            value: 10

  - name: one empty shard is quiet
    interval: 1m
    input_series:
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod", shard="0"}'
        values: 1x59
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod", shard="0"}'
        values: 0x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod", shard="1"}'
        values: 0x59
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod", shard="1"}'
        values: 3x59
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples: []

  - name: no groups because of errors is one warning
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x59
      - series: 'kafka_lag_severity{kafka_cluster_alias="prod"}'
        values: 0x9 1x14 0x34
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 0x24 3x34
      - series: 'kafka_lag_scrape_errors{kafka_cluster_alias="prod", reason="authorization"}'
        values: 1x24 0x34
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagScrapeErrors", severity="warning", kafka_cluster_alias="prod"}'
            value: 10
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - labels: '{alertname="KafkaLagScrapeErrors", severity="warning", kafka_cluster_alias="prod"}'
            value: 15

  - name: a scraped receiver that vanishes pages for over two hours
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", job="otel", instance="a:8889"}'
        values: 1x39 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 240m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 47
      - expr: *minutes_firing
        eval_time: 240m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 146

  - name: a pushing receiver that vanishes pages until it is back
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x39 _x30 1x30
    promql_expr_test:
      - expr: *first_minute
        eval_time: 90m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 47
      - expr: *minutes_firing
        eval_time: 90m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 23

  - name: one of two clusters vanishes
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="dev"}'
        values: 1x119 stale
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x39 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 110m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 47
      - expr: *minutes_firing
        eval_time: 110m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 63.5

  - name: one of an HA pair vanishes
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", instance="a:8889"}'
        values: 1x119 stale
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", instance="b:8889"}'
        values: 1x39 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 110m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 47
      - expr: *minutes_firing
        eval_time: 110m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 63.5

  - name: two of three shards vanish in one alert
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", shard="0"}'
        values: 1x119 stale
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", shard="1"}'
        values: 1x39 stale
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", shard="2"}'
        values: 1x39 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 110m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 47
      - expr: *minutes_firing
        eval_time: 110m
        exp_samples:
          - labels: '{alertname="KafkaLagReceiverVanished", severity="critical", kafka_cluster_alias="prod"}'
            value: 63.5

  - name: a 5-minute restart is quiet
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod"}'
        values: 1x39 stale _x4 1x74 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 90m
        exp_samples: []

  - name: a rollout to a new instance and version is quiet
    interval: 1m
    input_series:
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", instance="a:8889", otel_scope_version="1"}'
        values: 1x44 stale
      - series: 'kafka_lag_up{kafka_cluster_alias="prod", instance="b:8889", otel_scope_version="2"}'
        values: _x40 1x79 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 110m
        exp_samples: []
