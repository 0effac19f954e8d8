{{/*
Every template here takes (list ROOT PART), where PART is collector, ranker, actuator, ui or topics. Labels and metadata also
take (list ROOT MORE_LABELS PART).
*/}}

{{- define "spillway.selector" -}}
app.kubernetes.io/name: spillway
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "spillway.labels" -}}
{{- $root := first . }}{{ $labels := include "spillway.selector" . | fromYaml }}
{{- $_ := set $labels "app.kubernetes.io/managed-by" $root.Release.Service }}
{{- $_ = set $labels "helm.sh/chart" (print "spillway-" $root.Chart.Version) }}
{{- $more := ternary (index . 1) dict (eq (len .) 3) }}
{{- mergeOverwrite $labels ($root.Values.commonLabels | default dict) ($more | default dict) | toYaml }}
{{- end }}

{{- define "spillway.metadata" -}}
metadata:
  name: {{ (first .).Release.Name }}-{{ last . }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels: {{- include "spillway.labels" . | nindent 4 }}
{{- end }}

{{/* Takes ROOT. */}}
{{- define "spillway.bootstrapServers" -}}
{{ if .Values.trialKafka.enabled }}{{ .Release.Name }}-trial-kafka.{{ .Release.Namespace }}.svc:9092{{ else }}{{ .Values.kafka.bootstrapServers }}{{ end }}
{{- end }}

{{/* Takes (list ROOT TOPIC). */}}
{{- define "spillway.retentionHours" -}}
{{- $topics := (first .).Values.topics }}
{{- if eq (last .) "samples" }}{{ $topics.sampleRetentionHours | int }}{{ else }}{{ $topics.auditRetentionDays | mul 24 }}{{ end }}
{{- end }}

{{/*
Takes (list ROOT NAME). The part of a hook Job's pod template that comes before its own keys of `spec`. It has the placement,
the labels and the annotations of `topics`; (list ROOT MORE_ANNOTATIONS NAME) adds annotations.
*/}}
{{- define "spillway.hookPod" -}}
{{- $root := first . }}{{ $own := $root.Values.topics -}}
metadata:
  labels: {{- include "spillway.labels" (list $root $own.podLabels (last .)) | nindent 4 }}
  annotations: {{ merge (ternary (index . 1) dict (eq (len .) 3)) ($own.podAnnotations | default dict) | toJson }}
spec:
  restartPolicy: Never
  enableServiceLinks: false
  {{- range $key := list "tolerations" "nodeSelector" "affinity" }}
  {{- with get $own $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- with $root.Values.image.pullSecrets }}
  imagePullSecrets: {{ toJson . }}
  {{- end }}
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
{{- end }}

{{/* Not empty for a collector that keeps fences. In a dry run it is unprivileged, whatever collector.remedies says. */}}
{{- define "spillway.writes" -}}
{{ if and (eq (last .) "collector") (first .).Values.collector.remedies (first .).Values.enforce }}true{{ end }}
{{- end }}

{{/* Takes ROOT. Not empty where the cluster has admission policies, and puts a pod's node in its token. */}}
{{- define "spillway.hasAdmissionPolicies" -}}
{{ if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}

{{/* Takes ROOT. Not empty if the actuator checks that a node wrote its own samples. */}}
{{- define "spillway.confirmsSamples" -}}
{{ if not .Values.trustSamples }}{{ include "spillway.hasAdmissionPolicies" . }}{{ end }}
{{- end }}

{{/* The pod template. The label app.kubernetes.io/name is what protects these pods from Spillway itself. */}}
{{- define "spillway.pod" -}}
{{- $root := first . }}{{ $part := last . }}{{ $own := get $root.Values $part }}{{ $writes := include "spillway.writes" . -}}
metadata:
  labels: {{- include "spillway.labels" (list $root $own.podLabels $part) | nindent 4 }}
  {{- with $own.podAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- if eq $part "topics" }}
  restartPolicy: OnFailure
  {{- else if ne $part "ui" }}
  serviceAccountName: {{ $root.Release.Name }}-{{ $part }}
  {{- end }}
  automountServiceAccountToken: {{ has $part (list "collector" "actuator") }}
  enableServiceLinks: false
  {{- if $own.hostNetwork }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- end }}
  {{- range $key := list "priorityClassName" "tolerations" "nodeSelector" "affinity" "topologySpreadConstraints" "initContainers" }}
  {{- with get $own $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- with $root.Values.image.pullSecrets }}
  imagePullSecrets: {{ toJson . }}
  {{- end }}
  {{- if and (hasKey $own "replicas") (not $own.topologySpreadConstraints) }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "spillway.selector" . | nindent 10 }}
  {{- end }}
  securityContext:
    runAsNonRoot: {{ not (or $own.cpuManagerState $writes) }}
    {{- if or (eq $part "collector") (not $root.Values.openshift) }}
    runAsUser: {{ if or $own.cpuManagerState $writes }}0{{ else }}65532{{ end }}
    runAsGroup: 65532
    {{- end }}
    seccompProfile: {type: RuntimeDefault}
    {{- if or $own.cpuManagerState $writes }}
    {{- with $own.seLinuxOptions }}
    seLinuxOptions: {{ toJson . }}
    {{- end }}
    {{- end }}
  containers:
    - {{ include "spillway.container" . | indent 6 | trim }}
    {{- if $writes }}
    - name: lift-fences
      image: {{ include "spillway.image" . }}
      imagePullPolicy: {{ $root.Values.image.pullPolicy }}
      {{- /* The script is in the pod itself, since an uninstall deletes a ConfigMap before the pod has ended. */}}
      command: [/bin/sh, -c, {{ $root.Files.Get "files/lift-fences.sh" | toJson }}, lift-fences, /run/spillway]
      env: [{name: UPTIME_FILE, value: /host/proc/uptime}]
      securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {memory: 16Mi}}
      volumeMounts:
        - {name: proc, mountPath: /host/proc, readOnly: true}
        - {name: cgroup, mountPath: /host/sys/fs/cgroup}
        - {name: remedies, mountPath: /run/spillway}
    {{- end }}
  volumes:
    # Kafka's compression unpacks a native library here, and a collector keeps its pods' history.
    - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
    {{- if eq $part "collector" }}
    - {name: proc, hostPath: {path: /proc, type: Directory}}
    - {name: sys, hostPath: {path: /sys, type: Directory}}
    - {name: cgroup, hostPath: {path: /sys/fs/cgroup, type: Directory}}
    {{- if $own.cgroupV1 }}
    - {name: cgroup-memory, hostPath: {path: /sys/fs/cgroup/memory, type: Directory}}
    - {name: cgroup-cpuset, hostPath: {path: /sys/fs/cgroup/cpuset, type: Directory}}
    {{- end }}
    {{- if $own.cpuManagerState }}
    - {name: kubelet, hostPath: {path: {{ quote $own.kubeletDir }}, type: Directory}}
    {{- end }}
    {{- if $writes }}
    - {name: remedies, hostPath: {path: /run/spillway, type: DirectoryOrCreate}}
    {{- end }}
    - {name: policy, configMap: {name: {{ $root.Release.Name }}-policy}}
    {{- else if not (has $part (list "topics" "ui")) }}
    - {name: policy, configMap: {name: {{ $root.Release.Name }}-policy}}
    {{- end }}
    {{- with $own.kafkaSecret }}
    - {name: kafka, secret: {secretName: {{ quote . }}}}
    {{- end }}
    {{- with $own.registrySecret }}
    - {name: registry, secret: {secretName: {{ quote . }}}}
    {{- end }}
    {{- with $root.Values.extraJars }}
    - {{ merge (dict "name" "jars") . | toJson }}
    {{- end }}
    {{- range $own.extraVolumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{- define "spillway.image" -}}
{{- $root := first . }}{{ $part := last . }}{{ $values := $root.Values }}{{ $own := get $values $part -}}
"{{ $values.image.prefix }}-{{ ternary "cli" $part (has $part (list "topics" "ui")) }}:{{ $own.image.tag | default $values.image.tag | default $root.Chart.AppVersion }}{{ with $own.image.digest }}@{{ . }}{{ end }}"
{{- end }}

{{- define "spillway.container" -}}
{{- $root := first . }}{{ $part := last . }}{{ $values := $root.Values }}{{ $own := get $values $part }}{{ $writes := include "spillway.writes" . -}}
name: {{ $part }}
image: {{ include "spillway.image" . }}
imagePullPolicy: {{ $values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- if eq $part "topics" }}
args: [topics, "--partitions={{ $own.partitions }}"]
resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 256Mi}}
{{- else if eq $part "ui" }}
{{- /* On loopback, only `kubectl port-forward` reaches it. */}}
args: [ui, "--http={{ if $own.url }}0.0.0.0{{ else }}127.0.0.1{{ end }}:8480", "--actuator-enforces={{ eq (toString $values.enforce) "true" }}"{{ with $own.url }}, "--allow-host={{ (urlParse .).hostname }}"{{ end }}]
resources: {{ toJson $own.resources }}
{{- if $own.url }}
ports: [{name: page, containerPort: 8480}]
readinessProbe: {tcpSocket: {port: page}}
{{- end }}
{{- else }}
{{- $port := get (dict "collector" 9471 "ranker" 9472 "actuator" 9473) $part }}
args: ["--http=0.0.0.0:{{ $port }}", "--log-format=json"]
resources: {{ toJson $own.resources }}
ports: [{name: http, containerPort: {{ $port }}}]
startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 100}
# Lenient, since a starved node is when the collector is slowest and most needed.
livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
{{- end }}
env:
  - {name: SPILLWAY_BOOTSTRAP_SERVERS, value: {{ include "spillway.bootstrapServers" $root | quote }}}
  - {name: SPILLWAY_TOPIC_PREFIX, value: {{ quote $values.kafka.topicPrefix }}}
  {{- with $values.kafka.schemaRegistry }}
  - {name: SPILLWAY_SCHEMA_REGISTRY, value: {{ quote . }}}
  {{- end }}
  {{- if $own.kafkaSecret }}
  - {name: SPILLWAY_KAFKA_CONFIG, value: /etc/spillway/kafka/client.properties}
  {{- end }}
  {{- if $own.registrySecret }}
  - {name: SPILLWAY_SCHEMA_REGISTRY_CONFIG, value: /etc/spillway/registry/registry.properties}
  {{- end }}
  {{- if eq $part "collector" }}
  - {name: SPILLWAY_ROOT, value: /host}
  - {name: SPILLWAY_STATE_DIR, value: /tmp}
  {{- with $own.cgroupRoot }}
  - {name: SPILLWAY_CGROUP_ROOT, value: {{ quote . }}}
  {{- end }}
  {{- with $own.reservedCpus }}
  - {name: SPILLWAY_RESERVED_CPUS, value: {{ quote . }}}
  {{- end }}
  - {name: SPILLWAY_POLICY, value: /etc/spillway/policy/policy.yaml}
  {{- if and (not $values.enforce) (ne (toString $own.remedies) "false") }}
  - {name: SPILLWAY_ASSUME_REMEDIES, value: "true"}
  {{- end }}
  {{- if $writes }}
  - {name: SPILLWAY_REMEDIES, value: "true"}
  {{- end }}
  - {name: SPILLWAY_INTERVAL, value: {{ quote $own.interval }}}
  - {name: SPILLWAY_NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
  {{- else if eq $part "ui" }}
  - {name: JDK_JAVA_OPTIONS, value: "@/app/ui.options -XX:MaxRAMPercentage=70"}
  {{- else if eq $part "topics" }}
  - {name: SPILLWAY_SAMPLE_RETENTION, value: {{ include "spillway.retentionHours" (list $root "samples") }}h}
  - {name: SPILLWAY_AUDIT_RETENTION, value: {{ include "spillway.retentionHours" (list $root "outcomes") }}h}
  {{- else }}
  - {name: SPILLWAY_POLICY, value: /etc/spillway/policy/policy.yaml}
  {{- end }}
  {{- if eq $part "actuator" }}
  - {name: SPILLWAY_ENFORCE, value: {{ eq (toString $values.enforce) "true" | quote }}}
  {{- with $values.ui.url }}
  - {name: SPILLWAY_UI_URL, value: {{ quote . }}}
  {{- end }}
  {{- if $own.eventsInDryRun }}
  - {name: SPILLWAY_EVENTS_IN_DRY_RUN, value: "true"}
  {{- end }}
  {{- $labels := list }}{{ range $key, $value := $values.collector.nodeSelector }}{{ $labels = append $labels (printf "%s=%v" $key $value) }}{{ end }}
  - {name: SPILLWAY_COLLECTOR_NODES, value: {{ join "," $labels | quote }}}
  {{- end }}
  {{- if has $part (list "collector" "actuator") }}
  - {name: SPILLWAY_SPILLWAY_NAMESPACE, value: {{ quote $root.Release.Namespace }}}
  {{- if not (include "spillway.confirmsSamples" $root) }}
  - {name: SPILLWAY_TRUST_SAMPLES, value: "true"}
  {{- end }}
  {{- end }}
  {{- range $own.extraEnv }}
  - {{ toJson . }}
  {{- end }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if eq $part "collector" }}
  - {name: proc, mountPath: /host/proc, readOnly: true}
  - {name: sys, mountPath: /host/sys, readOnly: true}
  - {name: cgroup, mountPath: /host/sys/fs/cgroup, readOnly: {{ not $writes }}}
  {{- if $writes }}
  - {name: remedies, mountPath: /run/spillway}
  {{- end }}
  - {name: policy, mountPath: /etc/spillway/policy, readOnly: true}
  {{- if $own.cgroupV1 }}
  - {name: cgroup-memory, mountPath: /host/sys/fs/cgroup/memory, readOnly: true}
  - {name: cgroup-cpuset, mountPath: /host/sys/fs/cgroup/cpuset, readOnly: true}
  {{- end }}
  {{- if $own.cpuManagerState }}
  # Without propagation, the volumes of pods that are gone would stay mounted here. Kubernetes refuses it with recursiveReadOnly.
  - {name: kubelet, mountPath: /host/var/lib/kubelet, readOnly: true, mountPropagation: HostToContainer}
  {{- end }}
  {{- else if not (has $part (list "topics" "ui")) }}
  - {name: policy, mountPath: /etc/spillway/policy, readOnly: true}
  {{- end }}
  {{- if $own.kafkaSecret }}
  - {name: kafka, mountPath: /etc/spillway/kafka, readOnly: true}
  {{- end }}
  {{- if $own.registrySecret }}
  - {name: registry, mountPath: /etc/spillway/registry, readOnly: true}
  {{- end }}
  {{- if $values.extraJars }}
  - {name: jars, mountPath: /opt/spillway/jars, readOnly: true}
  {{- end }}
  {{- range $own.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
