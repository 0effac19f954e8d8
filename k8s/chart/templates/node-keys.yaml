{{- /* Each collector keeps its key's fingerprint in a Lease with its node's name. RBAC cannot tell collectors apart, so a policy does. */}}
{{- if include "spillway.confirmsSamples" $ }}
{{- $name := printf "%s-%s-node-keys" .Release.Namespace .Release.Name }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "spillway.labels" (list $ "node-keys") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
    resourceRules:
      - {apiGroups: [coordination.k8s.io], apiVersions: ["*"], resources: [leases], operations: [CREATE, UPDATE]}
  variables:
    - name: byCollector
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}-collector"
    - name: ofKey
      expression: '[object, oldObject].exists(lease, lease != null && "spillway.dev/node-key" in lease.metadata.?labels.orValue({}))'
    - name: fromItsNode
      expression: request.userInfo.?extra[?"authentication.kubernetes.io/node-name"].orValue([]) == [object.metadata.name]
  validations:
    - expression: 'variables.byCollector ? variables.fromItsNode : !variables.ofKey'
      message: only the collector that runs on a node may write that node's Lease
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "spillway.labels" (list $ "node-keys") | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- if .Values.rbac.create }}
{{- range $part, $verbs := dict "collector" "create, patch" "actuator" "get" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "spillway.metadata" (list $ (print $part "-node-keys")) }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [{{ $verbs }}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "spillway.metadata" (list $ (print $part "-node-keys")) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $.Release.Name }}-{{ $part }}-node-keys}
subjects:
  - {kind: ServiceAccount, name: {{ $.Release.Name }}-{{ $part }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
{{- end }}
