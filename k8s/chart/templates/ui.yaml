{{- if .Values.ui.enabled }}
apiVersion: apps/v1
kind: Deployment
{{ include "spillway.metadata" (list $ "ui") }}
spec:
  replicas: 1
  selector:
    matchLabels: {{- include "spillway.selector" (list $ "ui") | nindent 6 }}
  template: {{- include "spillway.pod" (list $ "ui") | nindent 4 }}
{{- if .Values.ui.url }}
---
apiVersion: v1
kind: Service
{{ include "spillway.metadata" (list $ "ui") }}
spec:
  selector: {{- include "spillway.selector" (list $ "ui") | nindent 4 }}
  ports: [{name: page, port: 80, targetPort: page}]
---
{{- /* The page has no login, so only its proxy may reach it. A rule with an empty `from` would admit everyone. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "spillway.metadata" (list $ "ui") }}
spec:
  podSelector:
    matchLabels: {{- include "spillway.selector" (list $ "ui") | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.ui.from }}
  ingress:
    - ports: [{port: page}]
      from: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
