{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "kafka-lag.metadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "kafka-lag.selector" . | nindent 6 }}
  endpoints:
    {{- range $port, $_ := omit (include "kafka-lag.ports" . | fromYaml) "api" }}
    - port: {{ $port }}
      interval: {{ $.Values.serviceMonitor.interval }}
      {{- /* A large shard's page takes longer than the default allows. */}}
      scrapeTimeout: {{ $.Values.serviceMonitor.interval }}
    {{- end }}
{{- end }}
