# Scales the Deployment "notifications" to the count that Prometheus holds for its group.
# The group needs a scaling block. See docs/consumers.md.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: notifications
spec:
  scaleTargetRef:
    name: notifications
  minReplicaCount: 1
  maxReplicaCount: 24 # the topic's partitions, divided by members_per_replica
  # There is no fallback: without one, a missing answer leaves the replicas as they are.
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 0
          # By default the HPA ignores a change of 10% or less, so 22 replicas would never become 24.
          tolerance: "0"
          policies:
            - {type: Percent, value: 100, periodSeconds: 60}
        scaleDown:
          stabilizationWindowSeconds: 600
          tolerance: "0"
          policies:
            - {type: Pods, value: 1, periodSeconds: 180}
  triggers:
    - type: prometheus
      metricType: AverageValue # with a threshold of 1, the value is the replica count
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        # KEDA refuses more than one series, which two copies of the receiver would give.
        query: max(kafka_consumer_group_desired_replicas{kafka_cluster_alias="kafka_lag", group="notifications"})
        threshold: "1"
        ignoreNullValues: "false" # or an absent count would read as 0
