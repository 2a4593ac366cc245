{{/*
The collector's configuration, with the variables and files that it refers to: {config: ..., env: [...], files: [...]}.
*/}}
{{- define "kafka-lag.collector" -}}
  {{- include "kafka-lag.check" . -}}
  {{- $needs := dict "env" list "files" list -}}
  {{- $given := dict -}}
  {{- range $key := list "receiver" "prometheus" "otlp" "processors" "extensions" -}}
    {{- $_ := set $given $key (get $.Values $key | default dict | deepCopy) -}}
    {{- include "kafka-lag.resolve" (dict "in" $given "key" $key "path" $key "needs" $needs) -}}
  {{- end -}}

  {{- $receiver := $given.receiver -}}
  {{- $_ := set $receiver "shard" (dict "index" "${env:SHARD}" "count" .Values.shards) -}}
  {{- $host := .Values.statusPage.expose | ternary "0.0.0.0" "127.0.0.1" -}}
  {{- $_ := set $receiver "http" (set ($receiver.http | default dict) "endpoint" (printf "%s:9099" $host)) -}}
  {{- with .Values.statusPage.url -}}
    {{- $_ := set $receiver "external_url" (replace "$" "$$" . | replace "{shard}" "${env:SHARD}") -}}
  {{- end -}}
  {{- if and (include "kafka-lag.storage" . | fromYaml).enabled (not $receiver.storage) -}}
    {{- $_ := set $receiver "storage" "file_storage/pod" -}}
    {{- $_ := set $given.extensions "file_storage/pod" (dict "directory" "/var/lib/kafka-lag" "fsync" true) -}}
  {{- end -}}

  {{- $processors := $given.processors -}}
  {{- $order := keys $processors | sortAlpha -}}
  {{- $exporters := dict -}}
  {{- $pipelines := dict -}}
  {{- if and .Values.prometheus.enabled (not (include "kafka-lag.exporter" .)) -}}
    {{- $_ := set $receiver "prometheus" (set ($receiver.prometheus | default dict) "endpoint" "0.0.0.0:8889") -}}
    {{- /* A receiver runs only in a pipeline. In this one it makes no points. */ -}}
    {{- $_ := set $exporters "nop" dict -}}
    {{- $_ := set $pipelines "logs/nop" (dict "receivers" (list "kafka_lag") "exporters" (list "nop")) -}}
  {{- else if .Values.prometheus.enabled -}}
    {{- $exporter := mergeOverwrite (include "kafka-lag.prometheus" . | fromYaml) (omit $given.prometheus "enabled" "direct") -}}
    {{- $_ := set $exporters "prometheus" $exporter -}}
    {{- $_ := set $pipelines "metrics/prometheus" (dict "receivers" (list "kafka_lag") "processors" $order "exporters" (list "prometheus")) -}}
  {{- end -}}
  {{- if .Values.otlp.enabled -}}
    {{- $id := printf "otlp_%s" .Values.otlp.protocol -}}
    {{- $exporter := mergeOverwrite (include "kafka-lag.otlp" . | fromYaml) (omit $given.otlp "enabled" "protocol" "events") -}}
    {{- $_ := set $exporters $id $exporter -}}
    {{- /* A processor may aggregate across groups, which takes each scrape whole. Beside the exporter, splitting saves little. */ -}}
    {{- if not (or $order (include "kafka-lag.exporter" .) (hasKey $receiver "split_scrapes")) -}}
      {{- $_ := set $receiver "split_scrapes" true -}}
    {{- end -}}
    {{- $_ := set $processors "transform/pod" (include "kafka-lag.identity" . | fromYaml) -}}
    {{- $_ := set $pipelines "metrics/otlp" (dict "receivers" (list "kafka_lag") "processors" (prepend $order "transform/pod") "exporters" (list $id)) -}}
    {{- if dig "events" true .Values.otlp -}}
      {{- $_ := set $pipelines "logs/otlp" (dict "receivers" (list "kafka_lag") "processors" (list "transform/pod") "exporters" (list $id)) -}}
    {{- end -}}
  {{- end -}}

  {{- $extensions := set $given.extensions "health_check" (dict "endpoint" "0.0.0.0:13133") -}}
  {{- $service := dict "extensions" (keys $extensions | sortAlpha) "pipelines" $pipelines "telemetry" (include "kafka-lag.telemetry" . | fromYaml) -}}
  {{- $config := dict "receivers" (dict "kafka_lag" $receiver) "processors" $processors "exporters" $exporters "extensions" $extensions "service" $service -}}
  {{- set $needs "config" $config | toJson -}}
{{- end -}}

{{/* Empty unless the pod runs the Prometheus exporter, which by default it does only for processors or for keys of its own. */}}
{{- define "kafka-lag.exporter" -}}
  {{- $needed := or .Values.processors (omit .Values.prometheus "enabled" "direct") -}}
  {{- if and .Values.prometheus.enabled (not (dig "direct" (empty $needed) .Values.prometheus)) }}prometheus{{ end -}}
{{- end -}}

{{- define "kafka-lag.prometheus" -}}
endpoint: 0.0.0.0:8889
# The scope's version would be a label, and every upgrade would start new series.
without_scope_info: true
{{- end -}}

{{- define "kafka-lag.otlp" -}}
sending_queue:
  # After an outage a scrape enters the queue whole or not at all.
  sizer: items
  queue_size: {{ include "kafka-lag.queueSize" . }}
  # deploy/collector/otlp.yaml gives the reasons for the rest.
  num_consumers: 1
  batch: {sizer: items, min_size: 0, max_size: 2500}
retry_on_failure: {max_elapsed_time: 0s}
{{- end -}}

{{/* Nothing labels pushed series with their source, as a scrape does, so two releases would write over each other. */}}
{{- define "kafka-lag.identity" -}}
metric_statements: &names
  - set(resource.attributes["service.namespace"], {{ quote .Release.Namespace }})
  - set(resource.attributes["service.name"], {{ include "kafka-lag.name" . | quote }})
  - set(resource.attributes["service.instance.id"], "{{ include "kafka-lag.name" . }}-${env:SHARD}")
log_statements: *names
{{- end -}}

{{- define "kafka-lag.telemetry" -}}
metrics:
  readers:
    - pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}
{{- end -}}
