{{- /* RBAC can grant only a patch of the whole Node. This narrows the actuator's to its own taint. */}}
{{- if and .Values.rbac.create (include "spillway.hasAdmissionPolicies" $) }}
{{- $name := printf "%s-%s-taint-only" .Release.Namespace .Release.Name }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "spillway.labels" (list $ "actuator") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: [nodes], operations: [UPDATE]}
  matchConditions:
    - name: actuator
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}-actuator"
  variables:
    - name: keys
      expression: '{{ include "spillway.taintKeys" $ }}'
    - name: taints
      expression: object.spec.?taints.orValue([])
    - name: oldTaints
      expression: oldObject.spec.?taints.orValue([])
  validations:
    - expression: >-
        variables.taints.filter(taint, !(taint.key in variables.keys)) == variables.oldTaints.filter(taint, !(taint.key in variables.keys))
        && variables.taints.all(taint, !(taint.key in variables.keys) || taint.effect == "NoSchedule")
        && ["spec", "metadata"].all(part, [object, oldObject].all(node, dyn(node)[part].all(field,
          field in ["taints", "managedFields"] || dyn(object)[part][?field] == dyn(oldObject)[part][?field])))
      message: the actuator may change nothing of a node but its own NoSchedule taint
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "spillway.labels" (list $ "actuator") | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
