{{- if .Values.policyCheck.enabled }}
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
  template: {{- include "spillway.hookPod" (list $ (dict "spillway.dev/policy" (include "spillway.policy" $)) "policy-check") | nindent 4 }}
      automountServiceAccountToken: false
      containers:
        - name: policy-check
          image: {{ include "spillway.image" (list $ "topics") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [policy, check, /etc/spillway/policy/policy.yaml{{ if .Values.policyCheck.strict }}, --strict{{ end }}]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 256Mi}}
          volumeMounts: [{name: policy, mountPath: /etc/spillway/policy, readOnly: true}]
      volumes:
        - name: policy
          downwardAPI:
            items: [{path: policy.yaml, fieldRef: {fieldPath: "metadata.annotations['spillway.dev/policy']"}}]
{{- end }}
