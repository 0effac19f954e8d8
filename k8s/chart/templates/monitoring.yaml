{{- if .Values.serviceMonitor.enabled }}
{{- range $part := list "collector" "ranker" "actuator" }}
---
apiVersion: v1
kind: Service
{{ include "spillway.metadata" (list $ $part) }}
spec:
  clusterIP: None
  # The metrics of a pod that is not ready are the ones that alerts need.
  publishNotReadyAddresses: true
  selector: {{- include "spillway.selector" (list $ $part) | nindent 4 }}
  ports: [{name: http, port: 80, targetPort: http}]
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "spillway.metadata" (list $ "metrics") }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "spillway.selector" (list $ "") | nindent 6 }}
  endpoints: [{port: http, path: /metrics}]
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "spillway.metadata" (list $ "alerts") }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "spillway.metadata" (list $ "dashboard") }}
    grafana_dashboard: "1"
data:
  spillway.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
