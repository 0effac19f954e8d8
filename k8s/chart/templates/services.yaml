apiVersion: v1
kind: ConfigMap
{{ include "spillway.metadata" (list $ "policy") }}
data:
  policy.yaml: | {{- include "spillway.policy" $ | nindent 4 }}
---
apiVersion: apps/v1
kind: DaemonSet
{{ include "spillway.metadata" (list $ "collector") }}
spec:
  selector:
    matchLabels: {{- include "spillway.selector" (list $ "collector") | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template: {{- include "spillway.pod" (list $ "collector") | nindent 4 }}
{{- range $part := list "ranker" "actuator" }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "spillway.metadata" (list $ $part) }}
spec:
  replicas: {{ (get $.Values $part).replicas }}
  selector:
    matchLabels: {{- include "spillway.selector" (list $ $part) | nindent 6 }}
  template: {{- include "spillway.pod" (list $ $part) | nindent 4 }}
{{- if $.Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "spillway.metadata" (list $ $part) }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "spillway.selector" (list $ $part) | nindent 6 }}
{{- end }}
{{- end }}
