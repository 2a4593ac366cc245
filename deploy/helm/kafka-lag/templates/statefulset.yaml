{{- $collector := include "kafka-lag.collector" . | fromJson -}}
{{- $resources := include "kafka-lag.resources" . | fromYaml -}}
{{- $name := include "kafka-lag.name" . -}}
{{- $storage := include "kafka-lag.storage" . | fromYaml -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "kafka-lag.metadata" (list . dict) | nindent 2 }}
spec:
  serviceName: {{ quote $name }}
  replicas: {{ int .Values.shards }}
  # Shards share nothing, so one that is down must not hold up the others.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "kafka-lag.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "kafka-lag.selector" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- /* The collector reads its configuration once, so a new one needs new pods. */}}
      {{- $checksum := dict "checksum/config" (toJson $collector.config | sha256sum) }}
      annotations: {{- merge $checksum (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "kafka-lag.serviceAccount" . | quote }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- with $value }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: collector
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [--config=/etc/kafka-lag/config.yaml]
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            {{- /* Four fifths of the limit: Go does not count the program's own pages. */}}
            - name: GOMEMLIMIT
              value: {{ div (mul (include "kafka-lag.mebibytes" (list "limits" $resources.limits.memory)) 4) 5 }}MiB
            {{- with concat $collector.env (.Values.extraEnv | default list) }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            {{- range $port, $number := include "kafka-lag.ports" . | fromYaml }}
            - {name: {{ $port }}, containerPort: {{ $number }}}
            {{- end }}
            - {name: health, containerPort: 13133}
          # Neither probe depends on Kafka: a pod that cannot read it must stay up, and in the Service, to say so.
          readinessProbe:
            httpGet: {path: /, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml $resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/kafka-lag, readOnly: true}
            {{- if $storage.enabled }}
            - {name: storage, mountPath: /var/lib/kafka-lag}
            {{- end }}
      volumes:
        - name: config
          projected:
            defaultMode: 288 # r--r-----
            sources:
              - configMap:
                  name: {{ quote $name }}
              {{- with $collector.files }}
              {{- toYaml . | nindent 14 }}
              {{- end }}
        {{- if and $storage.enabled (not $storage.persistent) }}
        - name: storage
          emptyDir: {}
        {{- end }}
  {{- if $storage.persistent }}
  # No label of the release here: a StatefulSet's claims can never change.
  volumeClaimTemplates:
    - metadata:
        name: storage
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: {{ quote $storage.size }}
        {{- with $storage.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- end }}
