{{/* Points. A commit makes about four, and ten on a topic of two partitions. */}}
{{- define "kafka-lag.queueSize" -}}
  {{- max 10000 (mul 10 .Values.receiver.max_partitions) -}}
{{- end -}}

{{/* The MiB that a shard usually needs with max_partitions commits, by the rules of docs/operations.md. The receiver's own 5
are for a commit with a partition of its own, and for scrapes that are not split. */}}
{{- define "kafka-lag.memoryNeeded" -}}
  {{- $perThousand := add 5 (include "kafka-lag.exporter" . | empty | ternary 0 25) (.Values.otlp.enabled | ternary 5 0) -}}
  {{- add 70 (div (mul $perThousand .Values.receiver.max_partitions) 1000) -}}
{{- end -}}

{{/* There is no CPU limit: a scrape is a burst, and throttling would stretch it towards its timeout. */}}
{{- define "kafka-lag.resources" -}}
  {{- $given := .Values.resources | default dict -}}
  {{- $needed := include "kafka-lag.memoryNeeded" . | int -}}
  {{- $request := dig "requests" "memory" 0 $given -}}
  {{- $requested := include "kafka-lag.mebibytes" (list "requests" $request) | int -}}
  {{- /* At worst each commit has a partition of its own. Up to 20,000 also have a group of their own, and then one in ten. */ -}}
  {{- $commits := .Values.receiver.max_partitions -}}
  {{- $groups := add (min $commits 20000) (div (max (sub $commits 20000) 0) 10) -}}
  {{- $worst := add $needed (div (add (mul 12 $commits) (mul 25 $groups)) 1000) -}}
  {{- $limit := dig "limits" "memory" (ge $requested $worst | ternary $request (printf "%dMi" $worst)) $given -}}
  {{- $usual := dig "limits" "memory" (printf "%dMi" (div (mul $needed 5) 4)) $given -}}
  {{- $allowed := include "kafka-lag.mebibytes" (list "limits" $limit) | int -}}
  {{- if lt $allowed $needed -}}
    {{- fail (printf "resources.limits.memory is %v, and %d commits need %dMi: raise it, or lower receiver.max_partitions" $limit (int .Values.receiver.max_partitions) $needed) -}}
  {{- else if gt $requested $allowed -}}
    {{- fail (printf "resources.requests.memory is %v, which is above the limit of %v" $request $limit) -}}
  {{- end -}}
  {{- $millicores := max 50 (div (mul (include "kafka-lag.exporter" . | empty | ternary 200 1200) .Values.receiver.max_partitions) 100000) -}}
  {{- $sized := dict "requests" (dict "cpu" (printf "%dm" $millicores) "memory" $usual) "limits" (dict "memory" $limit) -}}
  {{- $resources := mergeOverwrite $sized $given -}}
  {{- with $resources.limits.cpu -}}
    {{- if lt (include "kafka-lag.millicores" . | int) (include "kafka-lag.millicores" $resources.requests.cpu | int) -}}
      {{- fail (printf "resources.limits.cpu is %v, which is below the request of %v" . $resources.requests.cpu) -}}
    {{- end -}}
  {{- end -}}
  {{- toYaml $resources -}}
{{- end -}}

{{- define "kafka-lag.millicores" -}}
  {{- mulf (toString . | trimSuffix "m") (toString . | hasSuffix "m" | ternary 1 1000) | int -}}
{{- end -}}

{{/* Whole MiB, from (list "requests"|"limits" quantity). */}}
{{- define "kafka-lag.mebibytes" -}}
  {{- $quantity := last . | toJson | trimAll "\"" -}}
  {{- $number := regexFind "^[0-9]+(\\.[0-9]+)?" $quantity -}}
  {{- $bytes := get (dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824) (trimPrefix $number $quantity) -}}
  {{- if not (and $number $bytes) -}}
    {{- fail (printf "resources.%s.memory is %s, which is not an amount of memory: write one such as 512Mi or 2Gi" (first .) $quantity) -}}
  {{- end -}}
  {{- divf (mulf $number $bytes) 1048576 | int -}}
{{- end -}}
