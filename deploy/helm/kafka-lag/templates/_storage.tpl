{{/* The storage values. The defaults are repeated for helm upgrade --reuse-values, which does not read values.yaml. */}}
{{- define "kafka-lag.storage" -}}
  {{- $storage := mergeOverwrite (dict "enabled" true "size" "1Gi" "storageClassName" "") (.Values.storage | default dict) -}}
  {{- set $storage "persistent" (dig "persistent" $storage.enabled $storage) | toYaml -}}
{{- end -}}

{{- define "kafka-lag.checkStorage" -}}
  {{- $storage := include "kafka-lag.storage" . | fromYaml -}}
  {{- if and $storage.persistent (not $storage.enabled) -}}
    {{- fail "storage.persistent is set, but nothing would be stored: set storage.enabled, or delete it" -}}
  {{- else if hasKey (.Values.extensions | default dict) "file_storage/pod" -}}
    {{- fail "extensions.file_storage/pod is the chart's own: choose another id" -}}
  {{- else if and .Values.receiver.storage (not (hasKey (.Values.extensions | default dict) .Values.receiver.storage)) -}}
    {{- fail (printf "receiver.storage is %s, which is not under extensions: delete it, and the chart's own storage is used" .Values.receiver.storage) -}}
  {{- end -}}
  {{- /* Kubernetes would refuse it too, but only after Helm had changed the ConfigMap, and with no remedy. */ -}}
  {{- $name := include "kafka-lag.name" . -}}
  {{- with lookup "apps/v1" "StatefulSet" .Release.Namespace $name -}}
    {{- if eq (empty .spec.volumeClaimTemplates) $storage.persistent -}}
      {{- fail (printf "the StatefulSet that exists has storage.persistent: %t, which Kubernetes cannot change. Write that value to keep it. Or delete the StatefulSet, which stops its pods, and upgrade again at once: kubectl -n %s delete statefulset %s" (not $storage.persistent) $.Release.Namespace $name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
