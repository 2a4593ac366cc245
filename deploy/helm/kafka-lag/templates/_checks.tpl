{{/*
What values.schema.json cannot hold: a rule that compares values or ignores letter case, a value that the error must not
quote, and what the chart itself needs, where the error must say what to write instead.
*/}}
{{- define "kafka-lag.check" -}}
  {{- include "kafka-lag.checkWorkload" . -}}
  {{- include "kafka-lag.checkStorage" . -}}
  {{- include "kafka-lag.checkOutputs" .Values -}}
  {{- if and (hasKey .Values.receiver "prometheus") (or (not .Values.prometheus.enabled) (include "kafka-lag.exporter" .)) -}}
    {{- fail "receiver.prometheus is for series that the receiver serves itself, and here it serves none: delete it" -}}
  {{- end -}}
  {{- include "kafka-lag.checkReceiver" .Values.receiver -}}
  {{- include "kafka-lag.checkLogin" .Values -}}
{{- end -}}

{{- define "kafka-lag.checkWorkload" -}}
  {{- $name := include "kafka-lag.name" . -}}
  {{- /* A pod's revision label adds 11 characters, and may have 63. */ -}}
  {{- if not (regexMatch "^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$" $name) -}}
    {{- fail (printf "%q cannot name a StatefulSet and its Service: give the release, or fullnameOverride, up to 52 of a-z, 0-9 and -, starting with a letter" $name) -}}
  {{- end -}}
  {{- if not .Values.image.repository -}}
    {{- fail "image.repository is empty, and no image is published: build the Dockerfile, push the image, and write its name" -}}
  {{- else if regexMatch "[:@][^/]*$|://|\\s" .Values.image.repository -}}
    {{- fail "image.repository is more than a name: write one such as registry.example.com/otelcol-kafkalag, and the tag in image.tag" -}}
  {{- end -}}
  {{- range $label, $_ := include "kafka-lag.selector" . | fromYaml -}}
    {{- if hasKey ($.Values.podLabels | default dict) $label -}}
      {{- fail (printf "podLabels has %s, by which the StatefulSet finds its pods: delete it" $label) -}}
    {{- end -}}
  {{- end -}}
  {{- range .Values.extraEnv -}}
    {{- if has .name (list "SHARD" "GOMEMLIMIT") -}}
      {{- fail (printf "extraEnv has %s, which the chart sets: delete it" .name) -}}
    {{- else if and .value (include "kafka-lag.isSecret" .name) -}}
      {{- fail (printf "extraEnv has a value for %s, which is secret: put it in a Secret and write valueFrom" .name) -}}
    {{- end -}}
  {{- end -}}
  {{- if and .Values.networkPolicy.enabled (not .Values.networkPolicy.from) -}}
    {{- fail "networkPolicy.from is empty, which Kubernetes takes for everyone: list who may connect" -}}
  {{- end -}}
{{- end -}}

{{- define "kafka-lag.checkOutputs" -}}
  {{- if not (or .prometheus.enabled .otlp.enabled) -}}
    {{- fail "prometheus.enabled and otlp.enabled are both false, so the metrics would go nowhere: enable one" -}}
  {{- else if hasKey .prometheus "endpoint" -}}
    {{- fail "prometheus.endpoint is the chart's to set, to match the Service: delete it" -}}
  {{- else if and .prometheus.direct .processors -}}
    {{- fail "prometheus.direct serves series that have passed no processors, and there are some: delete one or the other" -}}
  {{- else if and .prometheus.direct (omit .prometheus "enabled" "direct") -}}
    {{- fail (printf "prometheus.direct uses no exporter, so %s would do nothing: delete it. TLS and auth go in receiver.prometheus" (omit .prometheus "enabled" "direct" | keys | sortAlpha | join ", ")) -}}
  {{- else if or (hasKey (.receiver.prometheus | default dict) "endpoint") (hasKey (.receiver.prometheus | default dict) "enabled") -}}
    {{- fail "receiver.prometheus.endpoint and enabled are the chart's to set, to match the Service: delete them" -}}
  {{- else if and .otlp.enabled (not .otlp.endpoint) -}}
    {{- fail "otlp.endpoint is empty: write the backend's address" -}}
  {{- else if and .otlp.endpoint (not .otlp.enabled) -}}
    {{- fail "otlp.endpoint is set, but nothing would be sent to it: set otlp.enabled, or delete it" -}}
  {{- else if and .otlp.enabled (kindIs "string" .otlp.endpoint) -}}
    {{- if regexMatch "^([a-z]+://)?[^/]*@" .otlp.endpoint -}}
      {{- fail "otlp.endpoint holds a login before an @: send it in otlp.headers, from a Secret" -}}
    {{- else if and (eq .otlp.protocol "http") (not (regexMatch "^https?://." .otlp.endpoint)) -}}
      {{- fail "otlp.endpoint is not a URL, and otlp.protocol is http: write one such as https://backend:4318" -}}
    {{- else if and (eq .otlp.protocol "grpc") (not (regexMatch ":[0-9]+$" .otlp.endpoint)) -}}
      {{- fail "otlp.endpoint does not end in a port, and otlp.protocol is grpc: write host:port, such as backend:4317" -}}
    {{- end -}}
  {{- end -}}
  {{- with .statusPage.url -}}
    {{- if not (regexMatch "^https?://[^/@?#\\s]+(/[^?#\\s]*)?$" .) -}}
      {{- fail "statusPage.url is not a plain URL: write one with no login, ? or #, such as https://lag.example.com/" -}}
    {{- else if and (gt (int $.shards) 1) (not (contains "{shard}" .)) -}}
      {{- fail "statusPage.url is the same for all shards, and each has only its own groups: write {shard} where the ordinal goes" -}}
    {{- end -}}
  {{- end -}}
  {{- if hasKey (.extensions | default dict) "health_check" -}}
    {{- fail "extensions.health_check is the chart's to set, to match the probes: delete it" -}}
  {{- else if hasKey (.processors | default dict) "transform/pod" -}}
    {{- fail "processors.transform/pod is the chart's own: choose another id" -}}
  {{- end -}}
  {{- $interval := toString .serviceMonitor.interval -}}
  {{- if not (regexMatch "^([1-9][0-9]*m([0-9]+s)?|[1-9][0-9]*s)$" $interval) -}}
    {{- fail (printf "serviceMonitor.interval is %s: write whole minutes or seconds, such as 15s" $interval) -}}
  {{- else if and .prometheusRule.enabled (gt (include "kafka-lag.milliseconds" $interval | int) 60000) -}}
    {{- fail (printf "serviceMonitor.interval is %s, and the alerts need a sample every minute: write 1m or less" $interval) -}}
  {{- end -}}
{{- end -}}

{{- define "kafka-lag.checkReceiver" -}}
  {{- if hasKey . "shard" -}}
    {{- fail "receiver.shard is the chart's to set, from each pod's ordinal: delete it, and set shards" -}}
  {{- else if hasKey (.http | default dict) "endpoint" -}}
    {{- fail "receiver.http.endpoint is the chart's to set, to match the Service: delete it, and see statusPage.expose" -}}
  {{- end -}}
  {{- if and .client_properties (or (hasKey . "tls") .auth) -}}
    {{- fail "receiver.client_properties stands in place of tls and auth: keep either the file or those blocks" -}}
  {{- else if not (or .client_properties (kindIs "map" .brokers)) -}}
    {{- include "kafka-lag.checkBrokers" . -}}
  {{- end -}}

  {{- $interval := include "kafka-lag.milliseconds" (dig "collection_interval" "15s" .) | int -}}
  {{- if and .timeout (gt (include "kafka-lag.milliseconds" .timeout | int) $interval) -}}
    {{- fail (printf "receiver.timeout is %s, which is above collection_interval: write at most that, or leave it out" .timeout) -}}
  {{- end -}}
  {{- range prepend (.groups | default list) . -}}
    {{- range $key, $pattern := pick . "group_match" "group_exclude" "topic_match" "topic_exclude" "match" "name" -}}
      {{- if regexMatch "^[-\\w.]*[-\\w]\\*[-\\w*]*$" $pattern -}}
        {{- fail (printf "receiver has the %s %q, which is a glob: write a regexp such as ^pay- for pay-*, in an entry under match" $key $pattern) -}}
      {{- end -}}
    {{- end -}}
    {{- if and .stall_after (lt (include "kafka-lag.milliseconds" .stall_after | int) (mul 2 $interval)) -}}
      {{- fail (printf "receiver has a stall_after of %s: write at least twice collection_interval" .stall_after) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- define "kafka-lag.checkBrokers" -}}
  {{- $written := kindIs "slice" .brokers | ternary .brokers (list .brokers) | compact -}}
  {{- $secured := and (hasKey . "tls") (or (not .tls.insecure) .tls.ca_file .tls.ca_pem) -}}
  {{- range regexFindAll "[^,\\s]+" (join "," $written) -1 -}}
    {{- $address := regexMatch "^(?i:(SASL_)?(PLAINTEXT|SSL)://)?(\\[.+\\]|[^][:/\"';]+)(:0*[1-9][0-9]{0,4})?/?$" . -}}
    {{- if contains "@" (join "," $written) -}}
      {{- fail "receiver.brokers holds a login before an @: write only host:port, and put the login under receiver.auth" -}}
    {{- else if or (not $address) (regexMatch "^[0-9]+$" .) (gt (regexFind ":[0-9]+$" . | trimPrefix ":" | atoi) 65535) -}}
      {{- fail (printf "receiver.brokers has %q, which is not an address: write host:port" .) -}}
    {{- else if and (contains "SSL://" (upper .)) (not $secured) -}}
      {{- fail (printf "receiver.brokers has %q, which is a TLS listener: add receiver.tls, which may be {}" .) -}}
    {{- else if and (contains "PLAINTEXT://" (upper .)) $secured -}}
      {{- fail (printf "receiver.brokers has %q, which is a plaintext listener: remove receiver.tls or the prefix" .) -}}
    {{- else if and (regexMatch "^(?i:SASL_).*://" .) (not $.auth) -}}
      {{- fail (printf "receiver.brokers has %q, which is a SASL listener: add receiver.auth" .) -}}
    {{- end -}}
  {{- else -}}
    {{- fail "receiver.brokers is empty: write at least one host:port" -}}
  {{- end -}}
{{- end -}}

{{- define "kafka-lag.checkLogin" -}}
  {{- with $sasl := dig "auth" "sasl" nil .receiver -}}
    {{- $login := list "username" "password" -}}
    {{- $needs := dict "PLAIN" $login "SCRAM-SHA-256" $login "SCRAM-SHA-512" $login "OAUTHBEARER" (list "oauthbearer_token_source") "AWS_MSK_IAM_OAUTHBEARER" (list "aws_msk") -}}
    {{- $mechanism := trim .mechanism | upper -}}
    {{- if not (hasKey $needs $mechanism) -}}
      {{- fail (printf "receiver.auth.sasl.mechanism is %q: write one of %s" .mechanism (keys $needs | sortAlpha | join ", ")) -}}
    {{- end -}}
    {{- range get $needs $mechanism -}}
      {{- if not (get $sasl .) -}}
        {{- fail (printf "receiver.auth.sasl.%s is empty, and %s needs it" . $mechanism) -}}
      {{- end -}}
    {{- end -}}
    {{- if and .oauthbearer_token_source (not (hasKey ($.extensions | default dict) .oauthbearer_token_source)) -}}
      {{- fail (printf "receiver.auth.sasl.oauthbearer_token_source is %s, which is not under extensions" .oauthbearer_token_source) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* The length of a duration. Templates can parse one only by adding it to a date. */}}
{{- define "kafka-lag.milliseconds" -}}
  {{- $text := toString . -}}
  {{- range regexFindAll "[0-9.]+[dw]" $text -1 -}}
    {{- $text = replace . (printf "%fh" (mulf (trimAll "dw" .) (hasSuffix "w" . | ternary 168 24))) $text -}}
  {{- end -}}
  {{- (dateModify $text (toDate "2006Z07" "1970Z")).UnixMilli -}}
{{- end -}}
