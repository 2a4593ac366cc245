# The optional alert on the objective. Series have one sample a minute, and the counters count seconds.
rule_files: [slo.yaml]
evaluation_interval: 1m

tests:
  - name: a quarter of an hour late fires after nine minutes, and clears within five of recovery
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", team="pay"}'
        values: 0x500
      - series: 'kafka_consumer_group_late_time_seconds_total{kafka_cluster_alias="prod", group="a"}'
        values: 0x400 60+60x14 900x60
      - series: 'kafka_consumer_group_watched_time_seconds_total{kafka_cluster_alias="prod", group="a"}'
        values: 0+60x500
    promql_expr_test:
      - expr: ALERTS
        eval_time: 408m
        exp_samples: []
      - expr: ALERTS
        eval_time: 409m
        exp_samples:
          - {labels: 'ALERTS{alertname="KafkaConsumerBudgetBurn", alertstate="firing", severity="warning", kafka_cluster_alias="prod", group="a", team="pay"}', value: 1}
      - expr: ALERTS
        eval_time: 415m
        exp_samples:
          - {labels: 'ALERTS{alertname="KafkaConsumerBudgetBurn", alertstate="firing", severity="warning", kafka_cluster_alias="prod", group="a", team="pay"}', value: 1}
      - expr: ALERTS
        eval_time: 420m
        exp_samples: []

  - name: a tenth of the time late fires by the long window, with Mimir's names
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", team="pay"}'
        values: 0x500
      - series: 'kafka_consumer_group_late_time{kafka_cluster_alias="prod", group="a"}'
        values: 0+6x500
      - series: 'kafka_consumer_group_watched_time{kafka_cluster_alias="prod", group="a"}'
        values: 0+60x500
    promql_expr_test:
      - expr: ALERTS
        eval_time: 170m
        exp_samples: []
      - expr: ALERTS
        eval_time: 200m
        exp_samples:
          - {labels: 'ALERTS{alertname="KafkaConsumerBudgetBurn", alertstate="firing", severity="warning", kafka_cluster_alias="prod", group="a", team="pay"}', value: 1}

  - name: a fiftieth of the time late is quiet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", team="pay"}'
        values: 0x500
      - series: 'kafka_consumer_group_late_time_seconds_total{kafka_cluster_alias="prod", group="a"}'
        values: 0+1.2x500
      - series: 'kafka_consumer_group_watched_time_seconds_total{kafka_cluster_alias="prod", group="a"}'
        values: 0+60x500
    promql_expr_test:
      - expr: ALERTS
        eval_time: 400m
        exp_samples: []

  - name: a group that starts late has no ratio yet
    interval: 1m
    input_series:
      - series: 'kafka_consumer_group_severity{kafka_cluster_alias="prod", group="a", team="pay"}'
        values: 0x500
      - series: 'kafka_consumer_group_late_time_seconds_total{kafka_cluster_alias="prod", group="a"}'
        values: 0+60x9 540x60
      - series: 'kafka_consumer_group_watched_time_seconds_total{kafka_cluster_alias="prod", group="a"}'
        values: 0+60x70
    promql_expr_test:
      - expr: ALERTS
        eval_time: 9m
        exp_samples: []
      - expr: ALERTS
        eval_time: 40m
        exp_samples: []
