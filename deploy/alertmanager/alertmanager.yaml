# Routes for the alerts of deploy/prometheus/alerts.yaml. docs/alerts.md is the manual.
#
# Put your own pager or chat in the place of each webhook, and give each team a route and a receiver, as payments has.
route:
  # Warnings, in one list for each team.
  receiver: queue
  group_by: [kafka_cluster_alias, team]
  group_wait: 5m
  group_interval: 30m
  repeat_interval: 24h
  routes:
    # Trouble of Kafka's, or of the lag receiver's. One dead broker can raise several of these.
    - matchers: [severity="critical", alertname=~"KafkaLag.+|KafkaPartitionsOffline|KafkaTooFewReplicas"]
      receiver: kafka-operators
      group_by: [kafka_cluster_alias]
      group_wait: 30s
      group_interval: 5m
      repeat_interval: 4h

    - matchers: [severity="critical"]
      receiver: pager # of a team with no route
      repeat_interval: 4h
      routes:
        # Groups that stopped within a minute of each other are one notification for each team. It waits for the last of them.
        - matchers: [outage!=""]
          group_by: [kafka_cluster_alias, team, outage]
          group_wait: 90s
          group_interval: 5m
          routes: &teams
            - {matchers: [team="payments"], receiver: payments-pager}

        # Any other page is a notification of its own, which goes on when one alert takes the place of another.
        - group_by: [kafka_cluster_alias, team, group, topic]
          group_wait: 10s
          group_interval: 1m
          routes: *teams

receivers:
  - name: pager
    webhook_configs: [{url: "http://127.0.0.1:5001/pager"}]
  - name: payments-pager
    webhook_configs: [{url: "http://127.0.0.1:5001/payments-pager"}]
  - name: kafka-operators
    webhook_configs: [{url: "http://127.0.0.1:5001/kafka-operators"}]
  - name: queue
    webhook_configs: [{url: "http://127.0.0.1:5001/queue"}]
