# Laid over the shipped configuration, so that statuses show in seconds. Too short for a real cluster.
receivers:
  kafka_lag:
    cluster_alias: demo
    collection_interval: 2s
    delay_target: 10s
    stall_after: 12s

service:
  telemetry:
    logs:
      level: warn
