{{- /* Takes a monitor's values. The label `spillway` lets an alert know a target that has never answered. */}}
{{- define "spillway.endpoint" -}}
{{- $part := dict "sourceLabels" (list "__meta_kubernetes_pod_label_app_kubernetes_io_component") "targetLabel" "spillway" }}
{{- $endpoint := dict "port" "http" "path" "/metrics" "relabelings" (prepend (.relabelings | default list) $part) }}
{{- range $key, $value := pick . "interval" "metricRelabelings" }}{{ if $value }}{{ $_ := set $endpoint $key $value }}{{ end }}{{ end }}
{{- toJson $endpoint }}
{{- end }}
{{- $byPod := .Values.podMonitor.enabled }}
{{- if $byPod }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "spillway.metadata" (list $ .Values.podMonitor.labels "metrics") }}
spec:
  selector:
    matchLabels: {{- include "spillway.selector" (list $ (ternary "collector" "" .Values.serviceMonitor.enabled)) | nindent 6 }}
  podMetricsEndpoints: [{{ include "spillway.endpoint" .Values.podMonitor }}]
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
{{- range $part := without (list "collector" "ranker" "actuator") (and $byPod "collector") }}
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
{{ include "spillway.metadata" (list $ .Values.serviceMonitor.labels "metrics") }}
spec:
  selector:
    matchLabels: {{- include "spillway.selector" (list $ "") | nindent 6 }}
  endpoints: [{{ include "spillway.endpoint" .Values.serviceMonitor }}]
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "spillway.metadata" (list $ .Values.prometheusRule.labels "alerts") }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "docs/runbook.md" .Values.prometheusRule.runbookUrl | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "spillway.metadata" (list $ (dict "grafana_dashboard" "1") "dashboard") }}
data:
  spillway.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
