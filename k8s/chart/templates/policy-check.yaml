{{- $check := .Values.policyCheck | default (dict "enabled" true) }}
{{- if $check.enabled }}
{{- $own := .Values.topics }}
# Helm changes nothing until this has passed. A failed one is kept for its log.
apiVersion: batch/v1
kind: Job
{{ include "spillway.metadata" (list $ "policy-check") }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {{- include "spillway.labels" (list $ $own.podLabels "policy-check") | nindent 8 }}
      annotations: {{ merge (dict "spillway.dev/policy" (toYaml .Values.policy)) ($own.podAnnotations | default dict) | toJson }}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- range $key := list "tolerations" "nodeSelector" "affinity" }}
      {{- with get $own $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: policy-check
          image: {{ include "spillway.image" (list $ "topics") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [policy, check, /etc/spillway/policy/policy.yaml{{ if $check.strict }}, --strict{{ end }}]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 256Mi}}
          volumeMounts: [{name: policy, mountPath: /etc/spillway/policy, readOnly: true}]
      volumes:
        - name: policy
          downwardAPI:
            items: [{path: policy.yaml, fieldRef: {fieldPath: "metadata.annotations['spillway.dev/policy']"}}]
{{- end }}
