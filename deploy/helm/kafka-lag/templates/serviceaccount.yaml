{{- if .Values.serviceAccount.create -}}
{{- $metadata := include "kafka-lag.metadata" (list . dict) | fromYaml -}}
{{- $_ := set $metadata "name" (include "kafka-lag.serviceAccount" .) -}}
{{- with .Values.serviceAccount.annotations -}}
  {{- $_ := set $metadata "annotations" . -}}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
