{{- if .Values.serviceAccount.create }}
{{- range $part := list "collector" "ranker" "actuator" }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "spillway.metadata" (list $ $part) }}
{{- end }}
{{- end }}
{{- if .Values.rbac.create }}
{{- /* The ranker never calls the API server, so its account has no rights. */}}
{{- range $part := list "collector" "actuator" }}
{{- $name := printf "%s-%s-%s" $.Release.Namespace $.Release.Name $part }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "spillway.labels" (list $ $part) | nindent 4 }}
rules:
  {{- if eq $part "collector" }}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  {{- else }}
  - {apiGroups: [""], resources: [pods], verbs: [get{{ if include "spillway.setsTaints" $ }}, list{{ end }}]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  {{- if include "spillway.resizes" $ }}
  - {apiGroups: [""], resources: [pods/resize], verbs: [patch]}
  {{- end }}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch{{ if include "spillway.patchesNodes" (list $ $name) }}, patch{{ end }}]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  # An Event on a workload needs its UID.
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets, replicasets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "spillway.labels" (list $ $part) | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $.Release.Name }}-{{ $part }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "spillway.metadata" (list $ "actuator") }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [spillway-pause], verbs: [get]}
  {{- if .Values.collector.remedies }}
  # Each node has a ConfigMap of orders, and RBAC cannot match names by prefix.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, update, delete]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "spillway.metadata" (list $ "actuator") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-actuator}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-actuator, namespace: {{ quote .Release.Namespace }}}
{{- if .Values.collector.remedies }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "spillway.metadata" (list $ "collector") }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "spillway.metadata" (list $ "collector") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-collector}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-collector, namespace: {{ quote .Release.Namespace }}}
{{- end }}
{{- end }}
