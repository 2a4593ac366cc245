# docs/kubernetes.md is the manual. Only image.repository and receiver.brokers have no default.
#
# In receiver, prometheus, otlp, processors and extensions, text means what it says: $ is not special.
# A password, a header or a file is written as {secret: NAME, key: KEY}, for a Secret in the release's namespace.
# {configMap: NAME, key: KEY} does for what is not secret.

image:
  repository: "" # no image is published: build the Dockerfile and push it
  tag: "" # the chart's appVersion; may end in @sha256:...
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Pods, each with its share of the groups.
shards: 1

# The kafka_lag receiver: any key of docs/configuration.md but shard and http.endpoint.
receiver:
  # brokers: [kafka-1:9092]

  # For each shard. The pod's memory and CPU, and the OTLP queue, follow from it.
  max_partitions: 20000

statusPage:
  # false keeps the page and the JSON API on the pod's loopback, where kubectl port-forward reaches them and KEDA does not.
  expose: true
  # Where people open the page, for links in alerts. {shard} stands for the pod's ordinal.
  url: ""

# Habits and open incidents, in a volume claim for each shard. See the manual before changing this in a running release.
storage:
  enabled: true
  # For a cluster with no volumes. The store then outlasts a restart of the container, but not a new pod.
  # persistent: false
  size: 1Gi
  storageClassName: "" # the cluster's default

# Other keys in these two go to the exporter.
prometheus:
  enabled: true
  # The receiver serves the series itself, unless there are processors or keys for the exporter, which takes several times
  # the memory and CPU. This has the exporter serve them all the same.
  # direct: false
otlp:
  enabled: false
  protocol: grpc # or http
  endpoint: ""
  events: true # as logs

# Collector components by id. Processors run on metrics, in the alphabetical order of their ids.
processors: {}
extensions: {}

# These two need the Prometheus Operator. Their labels are for its selectors.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
prometheusRule:
  enabled: false # in one release for each Prometheus: the rules cover every cluster
  labels: {}

networkPolicy:
  enabled: false
  from: [] # the NetworkPolicy peers that may connect

# Laid over the requests and the limit that follow from receiver.max_partitions.
resources: {}

serviceAccount:
  create: true
  name: "" # the name of the other objects
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

fullnameOverride: ""
extraEnv: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
