apiVersion: v1
kind: ConfigMap
metadata: {{- include "kafka-lag.metadata" (list . dict) | nindent 2 }}
data:
  config.yaml: | {{- (include "kafka-lag.collector" . | fromJson).config | toYaml | nindent 4 }}
