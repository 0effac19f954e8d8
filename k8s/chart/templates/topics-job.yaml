{{- if and .Values.topics.create (not .Values.strimzi.topics) }}
{{- $pod := include "spillway.pod" (list $ "topics") }}
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot be changed, so its name changes with its content.
  name: {{ .Release.Name }}-topics-{{ sha256sum $pod | trunc 6 }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "spillway.labels" (list $ "topics") | nindent 4 }}
spec:
  backoffLimit: 20
  template: {{- $pod | nindent 4 }}
{{- end }}
