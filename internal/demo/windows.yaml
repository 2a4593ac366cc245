# Laid over the shipped configuration, so that statuses show in seconds. Too short for a real cluster.
receivers:
  kafka_lag:
    cluster_alias: demo
    storage: null # each run has a new cluster
    collection_interval: 2s
    delay_target: 10s
    stall_after: 12s
    teams:
      - {name: finance, match: ^(billing|invoicer|ledger|refund.*|reports)$}
      - {name: shop, match: ^(checkout|indexer|recommender|shipping)$}
    groups:
      # The windows above are written, so they overrule this job's habit. With the defaults it would need no entry.
      - {name: reports, delay_target: 30s, stall_after: 40s}

service:
  telemetry:
    logs:
      level: warn
