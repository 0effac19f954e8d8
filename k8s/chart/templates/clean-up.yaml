{{- /* Takes a weight. Helm makes the hooks in that order, and deletes them all when the Job has ended. */}}
{{- define "spillway.afterUninstall" -}}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-weight: {{ quote . }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
{{- end }}
{{- if and .Values.rbac.create .Values.serviceAccount.create }}
{{- $name := printf "%s-clean-up" .Release.Name }}{{ $clusterName := printf "%s-%s" .Release.Namespace $name }}
apiVersion: v1
kind: ServiceAccount
{{ include "spillway.metadata" (list $ "clean-up") }}
  {{- include "spillway.afterUninstall" 0 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $clusterName }}
  labels: {{- include "spillway.labels" (list $ "clean-up") | nindent 4 }}
  {{- include "spillway.afterUninstall" 0 | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $clusterName }}
  labels: {{- include "spillway.labels" (list $ "clean-up") | nindent 4 }}
  {{- include "spillway.afterUninstall" 1 | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $clusterName }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "spillway.metadata" (list $ "clean-up") }}
  {{- include "spillway.afterUninstall" 0 | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, delete]}
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, delete]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "spillway.metadata" (list $ "clean-up") }}
  {{- include "spillway.afterUninstall" 1 | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
{{ include "spillway.metadata" (list $ "clean-up") }}
  {{- include "spillway.afterUninstall" 2 | nindent 2 }}
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
spec:
  backoffLimit: 0
  template: {{- include "spillway.hookPod" (list $ "clean-up") | nindent 4 }}
      serviceAccountName: {{ $name }}
      containers:
        - name: clean-up
          image: {{ include "spillway.image" (list $ "topics") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [clean-up, "--spillway-namespace={{ .Release.Namespace }}", "--topic-prefix={{ .Values.kafka.topicPrefix }}"]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {memory: 512Mi}}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
{{- end }}
