{{/* Not empty if a key of this name holds a secret. */}}
{{- define "kafka-lag.isSecret" -}}
  {{- regexFind "(?i)(password|secret|token|secret_access_key|client_key|key_pem|key_file|keytab_file|(^|\\.)headers\\..*)$" . -}}
{{- end -}}

{{/*
Rewrites the value at .key of the map .in as the collector must read it, at any depth. Text is escaped. A reference becomes
a variable or a path, and what the pod needs for it is added to .needs. .path names the value in errors, which never quote it.
*/}}
{{- define "kafka-lag.resolve" -}}
  {{- $value := get .in .key -}}
  {{- $isMap := kindIs "map" $value -}}
  {{- $isBlock := regexMatch "^(processors|extensions)\\.[^.]*$" .path -}}
  {{- if and (not $isBlock) (include "kafka-lag.isSecret" .path) (not (and $isMap (hasKey $value "secret"))) -}}
    {{- fail (printf "%s is secret, and values end up in a ConfigMap: put it in a Secret and write {secret: NAME, key: KEY}" .path) -}}
  {{- else if and $isMap (or (hasKey $value "secret") (hasKey $value "configMap")) -}}
    {{- include "kafka-lag.refer" . -}}
  {{- else if and (not $isBlock) (regexMatch "_file$|^client_properties$" .key) -}}
    {{- fail (printf "%s is a file, which the pod must be given: write {secret: NAME, key: KEY} or {configMap: NAME, key: KEY}" .path) -}}
  {{- else if $isMap -}}
    {{- range $key, $_ := $value -}}
      {{- include "kafka-lag.resolve" (dict "in" $value "key" $key "path" (printf "%s.%s" $.path $key) "needs" $.needs) -}}
    {{- end -}}
  {{- else if kindIs "slice" $value -}}
    {{- $items := list -}}
    {{- range $i, $item := $value -}}
      {{- $box := dict "item" $item -}}
      {{- include "kafka-lag.resolve" (dict "in" $box "key" "item" "path" (printf "%s[%d]" $.path $i) "needs" $.needs) -}}
      {{- $items = append $items $box.item -}}
    {{- end -}}
    {{- $_ := set .in .key $items -}}
  {{- else if kindIs "string" $value -}}
    {{- if regexMatch "\\$\\{(env|file):" $value -}}
      {{- fail (printf "%s has a ${...}, which is not expanded here: write the value, or {secret: NAME, key: KEY}" .path) -}}
    {{- end -}}
    {{- $_ := set .in .key (replace "$" "$$" $value) -}}
  {{- end -}}
{{- end -}}

{{- define "kafka-lag.refer" -}}
  {{- $reference := get .in .key -}}
  {{- $kind := hasKey $reference "secret" | ternary "secret" "configMap" -}}
  {{- $name := get $reference $kind | default "" | toString -}}
  {{- $key := $reference.key | default "" | toString -}}
  {{- if not (and (eq (len $reference) 2) (regexMatch "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$" $name) (regexMatch "^[-._a-zA-Z0-9]+$" $key)) -}}
    {{- fail (printf "%s is not a reference: write {%s: NAME, key: KEY}, with the object's name and one of its keys" .path $kind) -}}
  {{- end -}}
  {{- if eq .key "client_properties" -}}
    {{- /* All of the object is mounted, for the stores that the file names. */ -}}
    {{- $_ := set .needs "files" (append .needs.files (dict $kind (dict "name" $name))) -}}
    {{- $_ := set .in .key (printf "/etc/kafka-lag/%s" $key) -}}
  {{- else if hasSuffix "_file" .key -}}
    {{- $file := printf "%s/%s/%s" $kind $name $key -}}
    {{- $source := dict $kind (dict "name" $name "items" (list (dict "key" $key "path" $file))) -}}
    {{- $_ := set .needs "files" (append .needs.files $source | uniq) -}}
    {{- $_ := set .in .key (printf "/etc/kafka-lag/%s" $file) -}}
  {{- else -}}
    {{- /* The number keeps headers such as a-b and a_b apart. */ -}}
    {{- $variable := printf "%s_%d" (regexReplaceAll "[^A-Z0-9]+" (upper .path) "_") (len .needs.env) -}}
    {{- $source := dict (printf "%sKeyRef" $kind) (dict "name" $name "key" $key) -}}
    {{- $_ := set .needs "env" (append .needs.env (dict "name" $variable "valueFrom" $source)) -}}
    {{- $_ := set .in .key (printf "${env:%s}" $variable) -}}
  {{- end -}}
{{- end -}}
