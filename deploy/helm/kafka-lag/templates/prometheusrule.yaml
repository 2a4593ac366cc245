{{- if .Values.prometheusRule.enabled -}}
{{- /* Read as data, so that Helm leaves Prometheus's own templates alone. */ -}}
{{- $rules := .Files.Get "alerts.yaml" | fromYaml -}}
{{- if not $rules.groups -}}
  {{- fail "the chart's alerts.yaml has no rules: it is a link, so copy deploy/prometheus/alerts.yaml over it" -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "kafka-lag.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec: {{- toYaml $rules | nindent 2 }}
{{- end }}
