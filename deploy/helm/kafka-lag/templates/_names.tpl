{{- define "kafka-lag.name" -}}
  {{- $usual := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
  {{- .Values.fullnameOverride | default $usual -}}
{{- end -}}

{{- define "kafka-lag.serviceAccount" -}}
  {{- .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "kafka-lag.name" .) "default") -}}
{{- end -}}

{{- define "kafka-lag.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* The metadata of an object, from (list $ extraLabels). */}}
{{- define "kafka-lag.metadata" -}}
{{- $root := first . -}}
{{- $labels := include "kafka-lag.selector" $root | fromYaml -}}
{{- $_ := set $labels "app.kubernetes.io/version" $root.Chart.AppVersion -}}
{{- $_ := set $labels "app.kubernetes.io/managed-by" $root.Release.Service -}}
name: {{ include "kafka-lag.name" $root | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- merge $labels (last . | default dict) | toYaml | nindent 2 }}
{{- end -}}

{{/* The ports that the Service has, by name. */}}
{{- define "kafka-lag.ports" -}}
{{- if .Values.prometheus.enabled }}
metrics: 8889
{{- end }}
{{- if and .Values.statusPage.expose (.Values.receiver.http | default dict | dig "enabled" true) }}
api: 9099
{{- end }}
telemetry: 8888
{{- end -}}
