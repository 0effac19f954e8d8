{{- if .Values.priorityQuota.enabled }}
---
apiVersion: v1
kind: ResourceQuota
{{ include "spillway.metadata" (list $ "critical-pods") }}
spec:
  # It is there to admit the pods, and not to limit them.
  hard: {pods: 1M}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
{{- end }}
{{- if .Values.openshift }}
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: {{ .Release.Namespace }}-{{ .Release.Name }}-collector
  labels: {{- include "spillway.labels" (list $ "collector") | nindent 4 }}
users: ["system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}-collector"]
allowHostDirVolumePlugin: true
allowHostNetwork: {{ .Values.collector.hostNetwork }}
allowHostPorts: {{ .Values.collector.hostNetwork }}
allowHostIPC: false
allowHostPID: false
allowPrivilegedContainer: false
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
requiredDropCapabilities: [ALL]
seccompProfiles: [runtime/default]
runAsUser: {type: RunAsAny}
seLinuxContext: {type: {{ if or .Values.collector.cpuManagerState (include "spillway.writes" (list $ "collector")) }}RunAsAny{{ else }}MustRunAs{{ end }}}
volumes: ["*"]
{{- end }}
