{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kafka-lag.metadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kafka-lag.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{- toYaml .Values.networkPolicy.from | nindent 8 }}
      ports:
        {{- range include "kafka-lag.ports" . | fromYaml }}
        - port: {{ . }}
        {{- end }}
{{- end }}
