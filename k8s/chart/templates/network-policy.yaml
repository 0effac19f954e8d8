{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "spillway.metadata" (list $ "traffic") }}
spec:
  podSelector:
    matchLabels: {{- include "spillway.selector" (list $ "") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would admit everyone. */}}
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - ports: [{port: http}]
      from: {{ toJson . }}
  {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        {{- if .Values.openshift }}
        - {port: 5353, protocol: UDP}
        - {port: 5353, protocol: TCP}
        {{- end }}
        {{- range .Values.networkPolicy.egressPorts }}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
{{- end }}
