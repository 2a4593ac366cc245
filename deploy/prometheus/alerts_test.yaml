# The alerts about consumer groups.
#
# Series have one sample a minute, the least that the rules need. Each test looks back over its whole run and lists every
# alert that fired, with the minute in which it began and the minutes it fired in all. An extra alert, a gap or a late end
# fails the test. A scraped series ends with "stale"; a pushed one that just stops is read for five more minutes.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a page fires and clears with the severity, and has the team
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", team="pay", job="lag", instance="x"}'
        values: 0x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", team="pay", cause="members_gone", job="lag", instance="x"}'
        values: _x5 1x9 stale
    promql_expr_test:
      - expr: &first_minute 'min without (alertstate) (min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:30s])) / 60'
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a", team="pay"}', value: 5}
      - expr: &minutes_firing 'sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"}[1h])) / 2'
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a", team="pay"}', value: 10}

  - name: each kind has its alert
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="blocked"}'
        values: 0x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="blocked", kind="blocked", severity="2"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="data_lost"}'
        values: 0x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="data_lost", kind="data_lost", severity="2"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="data_at_risk"}'
        values: 0x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="data_at_risk", kind="data_at_risk", severity="2"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="late"}'
        values: 0x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="late", kind="late", severity="2"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="unconfirmed"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="unconfirmed", kind="unconfirmed", severity="1"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="falling_behind"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="falling_behind", kind="falling_behind", severity="1"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="hot_partition"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="hot_partition", kind="hot_partition", severity="1"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="ahead"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="ahead", kind="ahead", severity="1"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="missing"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="missing", kind="missing", severity="1"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="abandoned"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="abandoned", kind="abandoned", severity="1"}'
        values: _x5 1x9 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerBlocked", severity="critical", kafka_cluster_alias="prod", group="blocked"}', value: 5}
          - {labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="data_lost"}', value: 5}
          - {labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="data_at_risk"}', value: 5}
          - {labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="late"}', value: 5}
          - {labels: '{alertname="KafkaConsumerUnconfirmed", severity="warning", kafka_cluster_alias="prod", group="unconfirmed"}', value: 5}
          - {labels: '{alertname="KafkaConsumerFallingBehind", severity="warning", kafka_cluster_alias="prod", group="falling_behind"}', value: 5}
          - {labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="hot_partition"}', value: 5}
          - {labels: '{alertname="KafkaConsumerCommitAhead", severity="warning", kafka_cluster_alias="prod", group="ahead"}', value: 5}
          - {labels: '{alertname="KafkaConsumerGroupMissing", severity="warning", kafka_cluster_alias="prod", group="missing"}', value: 5}
          - {labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="abandoned"}', value: 5}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerBlocked", severity="critical", kafka_cluster_alias="prod", group="blocked"}', value: 10}
          - {labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="data_lost"}', value: 10}
          - {labels: '{alertname="KafkaConsumerDataAtRisk", severity="critical", kafka_cluster_alias="prod", group="data_at_risk"}', value: 10}
          - {labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="late"}', value: 10}
          - {labels: '{alertname="KafkaConsumerUnconfirmed", severity="warning", kafka_cluster_alias="prod", group="unconfirmed"}', value: 10}
          - {labels: '{alertname="KafkaConsumerFallingBehind", severity="warning", kafka_cluster_alias="prod", group="falling_behind"}', value: 10}
          - {labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="hot_partition"}', value: 10}
          - {labels: '{alertname="KafkaConsumerCommitAhead", severity="warning", kafka_cluster_alias="prod", group="ahead"}', value: 10}
          - {labels: '{alertname="KafkaConsumerGroupMissing", severity="warning", kafka_cluster_alias="prod", group="missing"}', value: 10}
          - {labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="abandoned"}', value: 10}

  - name: a group that must not page warns under the same name
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 0x4 1x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="1"}'
        values: _x5 1x9 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="warning", kafka_cluster_alias="prod", group="a"}', value: 5}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="warning", kafka_cluster_alias="prod", group="a"}', value: 10}

  - name: a status with no incident raises nothing
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 0x40
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="0", status="stopped"}'
        values: 1x40
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples: []

  - name: a change of cause is no new alert
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 0x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", cause="unknown"}'
        values: _x5 1x4 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", cause="poison_record"}'
        values: _x10 1x4 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 10}

  - name: one alert replaces another as the incident grows
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 0x4 1x4 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="unconfirmed", severity="1"}'
        values: _x5 1x4 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: _x10 1x4 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="data_lost", severity="2"}'
        values: _x15 1x4 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerUnconfirmed", severity="warning", kafka_cluster_alias="prod", group="a"}', value: 5}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 10}
          - {labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 15}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerUnconfirmed", severity="warning", kafka_cluster_alias="prod", group="a"}', value: 5}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}
          - {labels: '{alertname="KafkaConsumerDataLost", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}

  - name: a page lasts through five minutes without series, and a new instance takes it over
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="old"}'
        values: 2x9 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="old"}'
        values: 1x9 stale
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod", instance="old"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="new"}'
        values: _x15 2x4 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="new"}'
        values: _x15 1x4 stale
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod", instance="new"}'
        values: _x15 1x40
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 20}

  - name: a page lasts through a restart, and three more minutes in which the group is not yet judged
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 stale _x7 2x4 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 stale _x7 1x4 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="a", state="empty"}'
        values: 1x9 stale _x4 1x30
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 1x9 stale _x4 1x30
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 23}

  - name: a pushed page lasts through a gap
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 _x7 2x2 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 _x7 1x2 stale
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 1x9 _x7 1x30
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 20}

  - name: a group that recovered in a gap clears at once, though its incident was never ended
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 _x2 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 12}

  - name: a gap brings back neither a closed incident nor an earlier kind
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 0 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="b"}'
        values: 2x10 stale _x4 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="b", kind="late", severity="2"}'
        values: 1x8 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="b", kind="stuck", severity="2"}'
        values: _x9 1x1 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
          - {labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="b"}', value: 0}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="b"}', value: 9}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 10}
          - {labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="b"}', value: 9}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="b"}', value: 7}

  - name: with no receiver, a page ends ten minutes after the last sample
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 19}

  - name: the page of a deleted group clears at once
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_state{kafka_cluster_alias="prod", group="a", state="empty"}'
        values: 1x9 stale
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 2x9 1x40
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 10}

  - name: a page lasts through the gap of its shard while another reports
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 stale _x4 2x4 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 stale _x4 1x4 stale
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod", shard="0"}'
        values: 1x9 stale _x4 1x30
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod", shard="1"}'
        values: 1x40
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 20}

  - name: a pair raises one alert, on the graver of the two, for as long as either has it
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="x"}'
        values: 0x4 2x4 stale _x1 1x2 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="x", cause="unknown"}'
        values: _x5 1x4 stale _x4 1x9 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="unconfirmed", severity="1", instance="x"}'
        values: _x12 1x2 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="y"}'
        values: 0x5 2x14 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="y", cause="all_hung"}'
        values: _x6 1x14 stale
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 20}

  - name: a page lasts while a receiver that has lost its store has not seen the group at work
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x4 stale _x1 1x27 0x10
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x4 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="unconfirmed", severity="1"}'
        values: _x7 1x14 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="abandoned", severity="1"}'
        values: _x22 1x12 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 35}

  - name: such a page ends when the receiver sees a successor
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x4 1x40
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x4 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="unconfirmed", severity="1"}'
        values: _x5 1x9 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="abandoned", severity="1", cause="replaced"}'
        values: _x15 1x30
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 15}
          - {labels: '{alertname="KafkaConsumerGroupAbandoned", severity="warning", kafka_cluster_alias="prod", group="a"}', value: 25.5}

  - name: a page lasts through a restart with a filter that hides its group, and that has no gap
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x14 stale _x6 2x4 0x20
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x14 stale _x6 1x4 stale
      - series: 'kafka_lag_scrape_groups{kafka_cluster_alias="prod"}'
        values: 1x40
      - series: 'kafka_lag_start_time_seconds{kafka_cluster_alias="prod"}'
        values: 0x14 900x6 1320x20
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 27}

  - name: of a pair, one with no history pages nobody whom the other finds fine, and ends no page
    interval: 1m
    input_series:
      - series: 'kafka_lag_history_seconds{kafka_cluster_alias="prod", instance="old", shard="1"}'
        values: 86400+60x40
      - series: 'kafka_lag_history_seconds{kafka_cluster_alias="prod", instance="young", shard="1"}'
        values: 0+60x40
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="old"}'
        values: 0x40
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="young"}'
        values: 1x14 2x25
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="unconfirmed", severity="1", instance="young"}'
        values: 1x14 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="young"}'
        values: _x15 1x25
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="b", instance="old"}'
        values: 2x19 0x20
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="b", kind="stuck", severity="2", instance="old"}'
        values: 1x19 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="b", instance="young"}'
        values: 0x4 1x35
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="b", kind="unconfirmed", severity="1", instance="young"}'
        values: _x5 1x35
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="b"}', value: 20}

  - name: of a pair, one with no history pages for a group that the other cannot read
    interval: 1m
    input_series:
      - series: 'kafka_lag_history_seconds{kafka_cluster_alias="prod", instance="old", shard="1"}'
        values: 86400+60x40
      - series: 'kafka_lag_history_seconds{kafka_cluster_alias="prod", instance="young", shard="1"}'
        values: 0+60x40
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="young"}'
        values: 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="young"}'
        values: 1x9 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 10}

  - name: a page keeps the outage that it began in, whatever receivers say later
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="old"}'
        values: 2x9 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="old", outage="1"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", instance="young"}'
        values: _x2 2x17 0x20
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", instance="young", outage="2"}'
        values: _x2 1x17 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="b"}'
        values: 2x19 0x20
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="b", kind="stuck", severity="2"}'
        values: 1x4 stale
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="b", kind="stuck", severity="2", outage="3"}'
        values: _x5 1x14 stale
    promql_expr_test:
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a", outage="1"}', value: 20}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="b"}', value: 20}

  - name: an ended point that a backend keeps as 0 is no incident
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="late", severity="2"}'
        values: 1x4 0
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: _x5 1x4 0
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerDelayTargetBroken", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 5}

  - name: clusters are kept apart
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x9 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2"}'
        values: 1x9 stale
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="test", group="a"}'
        values: 0x40
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerStuck", severity="critical", kafka_cluster_alias="prod", group="a"}', value: 10}

  - name: a hot partition names its topic, through a gap too
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 1x9 stale _x4 1x4 0x30
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="hot_partition", severity="1"}'
        values: 1x9 stale _x4 1x4 stale
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="a", topic="orders"}'
        values: 9000x9 stale _x4 9000x30
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="a", topic="orders"}'
        values: 9100x9 stale _x4 9100x30
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="a", topic="even"}'
        values: 20000x9 stale _x4 20000x30
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="a", topic="even"}'
        values: 200000x9 stale _x4 200000x30
      - series: 'kafka_consumer_group_lag_max{kafka_cluster_alias="prod", group="a", topic="small"}'
        values: 5x9 stale _x4 5x30
      - series: 'kafka_consumer_group_lag_sum{kafka_cluster_alias="prod", group="a", topic="small"}'
        values: 5x9 stale _x4 5x30
    promql_expr_test:
      - expr: *first_minute
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="a", topic="orders"}', value: 0}
      - expr: *minutes_firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KafkaConsumerHotPartition", severity="warning", kafka_cluster_alias="prod", group="a", topic="orders"}', value: 20}

  - name: annotations have the cause, the link, the partitions and the time lag, but no topic that the group has left
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x5
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", cause="poison_record", url="https://lag.example.com/?group=a"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="0", status="stalled"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="1", status="stopped"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="2", status="stalled"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="3", status="stalled"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="4", status="stalled"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="orders", partition="5", status="stalled"}'
        values: 1x5
      - series: 'kafka_consumer_group_stuck_offset{kafka_cluster_alias="prod", group="a", topic="orders", partition="0"}'
        values: 12345678901x5
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="a", topic="orders", partition="0", client_id="w-1", client_host="/10.0.0.7"}'
        values: 1x5
      - series: 'kafka_consumer_group_owner{kafka_cluster_alias="prod", group="a", topic="orders", partition="1", client_id="w-2", client_host="/10.0.0.8"}'
        values: 1x5
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="a", topic="orders", status="stalled"}'
        values: 6x5
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="a", topic="orders"}'
        values: 330x5
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="a", topic="orders"}'
        values: 7200x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="a", topic="left", partition="0", status="unsubscribed"}'
        values: 1x5
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="a", topic="left", status="unsubscribed"}'
        values: 1x5
      - series: 'kafka_consumer_group_time_lag_max_seconds{kafka_cluster_alias="prod", group="a", topic="left"}'
        values: 90000x5
      - series: 'kafka_consumer_group_retention_headroom_seconds{kafka_cluster_alias="prod", group="a", topic="left"}'
        values: 60x5
    alert_rule_test:
      - alertname: KafkaConsumerStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, kafka_cluster_alias: prod, group: 'a'}
            exp_annotations:
              summary: 'Group "a" on cluster "prod" has unread records and makes no progress.'
              description: >-
                If a partition is stalled, read its owner's log for a failing record or a hung call. If it is stopped or
                uncommitted, check that the consumer runs and commits.
              cause: poison_record
              action: >-
                A record at or after that offset may fail. Look at it with kafkalag peek, read the owner's log, and restart
                the owner once before you skip anything.
              url: 'https://lag.example.com/?group=a'
              partitions: 'orders/0 stalled at offset 12345678901, owner "w-1" at "/10.0.0.7"; orders/1 stopped, last owner "w-2" at "/10.0.0.8"; orders/2 stalled; orders/3 stalled; orders/4 stalled; 6 in all'
              time_lag: '5m 30s on orders'
              retention: '2h 0m 0s left on orders'

  - name: annotations work with no series by partition, and with Mimir's names
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a"}'
        values: 2x5
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="a", kind="stuck", severity="2", cause="unknown"}'
        values: 1x5
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="a", topic="orders", status="stalled"}'
        values: 2x5
      - series: 'kafka_consumer_group_partitions{kafka_cluster_alias="prod", group="a", topic="orders", status="ok"}'
        values: 4x5
      - series: 'kafka_consumer_group_time_lag_max{kafka_cluster_alias="prod", group="a", topic="orders"}'
        values: 330x5
      - series: 'kafka_consumer_group_retention_headroom{kafka_cluster_alias="prod", group="a", topic="orders"}'
        values: 0x5
    alert_rule_test:
      - alertname: KafkaConsumerStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, kafka_cluster_alias: prod, group: 'a'}
            exp_annotations:
              summary: 'Group "a" on cluster "prod" has unread records and makes no progress.'
              description: >-
                If a partition is stalled, read its owner's log for a failing record or a hung call. If it is stopped or
                uncommitted, check that the consumer runs and commits.
              cause: unknown
              action: ''
              url: ''
              partitions: 'orders: 2 stalled'
              time_lag: '5m 30s on orders'
              retention: 'run out on orders'

  - name: a name stays text
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="x\"} or {{ . }} %s \\"}'
        values: 2x5
      - series: 'kafka_consumer_group_incident{kafka_cluster_alias="prod", group="x\"} or {{ . }} %s \\", kind="stuck", severity="2", cause="all_hung"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="x\"} or {{ . }} %s \\", topic="orders", partition="0", status="stalled"}'
        values: 1x5
      - series: 'kafka_consumer_group_status{kafka_cluster_alias="prod", group="x", topic="other", partition="0", status="stalled"}'
        values: 1x5
    alert_rule_test:
      - alertname: KafkaConsumerStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, kafka_cluster_alias: prod, group: 'x"} or {{ . }} %s \'}
            exp_annotations:
              summary: 'Group "x\"} or {{ . }} %s \\" on cluster "prod" has unread records and makes no progress.'
              description: >-
                If a partition is stalled, read its owner's log for a failing record or a hung call. If it is stopped or
                uncommitted, check that the consumer runs and commits.
              cause: all_hung
              action: Check what the members depend on, such as a database, and read their logs.
              url: ''
              partitions: 'orders/0 stalled'
              time_lag: ''
              retention: ''
