apiVersion: v1
kind: Service
metadata: {{- include "kafka-lag.metadata" (list . dict) | nindent 2 }}
spec:
  # Each shard answers for its own groups, so callers name a pod.
  clusterIP: None
  selector: {{- include "kafka-lag.selector" . | nindent 4 }}
  ports:
    {{- range $port, $number := include "kafka-lag.ports" . | fromYaml }}
    - {name: {{ $port }}, port: {{ $number }}, targetPort: {{ $port }}}
    {{- end }}
