# Scales the Deployment "notifications" to the count that the receiver's HTTP endpoint gives for its group.
# The group needs a scaling block, and the receiver an http endpoint that KEDA can reach. See docs/consumers.md.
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
    - type: metrics-api
      metricType: AverageValue # with a target of 1, the value is the replica count
      metadata:
        # Percent-encode the group's name: a/b is a%2Fb.
        # With shards, name the pod whose ordinal is the group's shard. Any other answers 404, and says which that is.
        url: http://kafka-lag-0.kafka-lag.monitoring.svc:9099/api/v1/groups/notifications/scale
        valueLocation: desired_replicas
        targetValue: "1"
