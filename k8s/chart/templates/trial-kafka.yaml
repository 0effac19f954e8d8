{{- if .Values.trialKafka.enabled }}
{{- $own := .Values.trialKafka }}{{ $name := printf "%s-trial-kafka" .Release.Name }}
{{- $mark := dict "spillway.dev/not-for-production" "true" }}
apiVersion: v1
kind: Service
{{ include "spillway.metadata" (list $ $mark "trial-kafka") }}
spec:
  selector: {{- include "spillway.selector" (list $ "trial-kafka") | nindent 4 }}
  ports: [{name: kafka, port: 9092}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "spillway.metadata" (list $ $mark "trial-kafka") }}
spec:
  podSelector:
    matchLabels: {{- include "spillway.selector" (list $ "trial-kafka") | nindent 6 }}
  ingress:
    - ports: [{port: http}]
    - ports: [{port: 9092}]
      {{- if not .Values.collector.hostNetwork }}
      from:
        - podSelector:
            matchLabels: {{- include "spillway.selector" (list $ "") | nindent 14 }}
      {{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "spillway.metadata" (list $ $mark "trial-kafka") }}
spec:
  serviceName: {{ $name }}
  selector:
    matchLabels: {{- include "spillway.selector" (list $ "trial-kafka") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "spillway.labels" (list $ $mark "trial-kafka") | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      tolerations: {{ $own.tolerations | default list | toJson }}
      nodeSelector: {{ $own.nodeSelector | default dict | toJson }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}{{ if not .Values.openshift }}, fsGroup: 65532{{ end }}}
      containers:
        - name: kafka
          image: {{ include "spillway.image" (list $ "topics") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [standalone, "--broker-for={{ $name }}.{{ .Release.Namespace }}.svc", --data-dir=/data, "--http=0.0.0.0:9470", --log-format=json]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: {{ $own.resources | default dict | toJson }}
          ports: [{name: kafka, containerPort: 9092}, {name: http, containerPort: 9470}]
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data}, {name: tmp, mountPath: /tmp}]
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
  {{- if $own.storage }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ quote $own.storage }}}}
        {{- with $own.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- else }}
        - {name: data, emptyDir: {}}
  {{- end }}
{{- end }}
