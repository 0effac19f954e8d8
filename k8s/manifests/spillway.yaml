# Written by k8s/render from k8s/chart. Change the chart, or patch this from a kustomization.
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: spillway-critical-pods
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: critical-pods
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  # It is there to admit the pods, and not to limit them.
  hard: {pods: 1M}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spillway-ranker
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: ranker
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway
      app.kubernetes.io/instance: "spillway"
      app.kubernetes.io/component: ranker
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spillway-actuator
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway
      app.kubernetes.io/instance: "spillway"
      app.kubernetes.io/component: actuator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: spillway-collector
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: spillway-ranker
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: ranker
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: spillway-actuator
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: spillway-policy
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: policy
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
data:
  policy.yaml: |
    extends: default
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spillway-spillway-collector
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: spillway-spillway-actuator
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  # An Event on a workload needs its UID.
  - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets, replicasets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: spillway-spillway-collector
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: spillway-spillway-collector}
subjects:
  - {kind: ServiceAccount, name: spillway-collector, namespace: "spillway"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: spillway-spillway-actuator
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: spillway-spillway-actuator}
subjects:
  - {kind: ServiceAccount, name: spillway-actuator, namespace: "spillway"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: spillway-actuator-node-keys
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator-node-keys
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: spillway-collector-node-keys
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: collector-node-keys
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: spillway-actuator
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [spillway-pause], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: spillway-actuator-node-keys
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator-node-keys
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spillway-actuator-node-keys}
subjects:
  - {kind: ServiceAccount, name: spillway-actuator, namespace: "spillway"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: spillway-collector-node-keys
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: collector-node-keys
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spillway-collector-node-keys}
subjects:
  - {kind: ServiceAccount, name: spillway-collector, namespace: "spillway"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: spillway-actuator
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spillway-actuator}
subjects:
  - {kind: ServiceAccount, name: spillway-actuator, namespace: "spillway"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: spillway-collector
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: collector
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway
      app.kubernetes.io/instance: "spillway"
      app.kubernetes.io/component: collector
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: collector
        app.kubernetes.io/instance: spillway
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: spillway
        helm.sh/chart: spillway-0.1.0
    spec:
      serviceAccountName: spillway-collector
      automountServiceAccountToken: true
      enableServiceLinks: false
      priorityClassName: "system-node-critical"
      tolerations: [{"operator":"Exists"}]
      nodeSelector: {"kubernetes.io/os":"linux"}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: collector
          image: "spillway-collector:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: ["--http=0.0.0.0:9471", "--log-format=json"]
          resources: {"limits":{"memory":"192Mi"},"requests":{"cpu":"50m","memory":"192Mi"}}
          ports: [{name: http, containerPort: 9471}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 100}
          # Lenient, since a starved node is when the collector is slowest and most needed.
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          env:
            - {name: SPILLWAY_BOOTSTRAP_SERVERS, value: "kafka:9092"}
            - {name: SPILLWAY_TOPIC_PREFIX, value: "spillway."}
            - {name: SPILLWAY_ROOT, value: /host}
            - {name: SPILLWAY_STATE_DIR, value: /tmp}
            - {name: SPILLWAY_POLICY, value: /etc/spillway/policy/policy.yaml}
            - {name: SPILLWAY_ASSUME_REMEDIES, value: "true"}
            - {name: SPILLWAY_INTERVAL, value: "1s"}
            - {name: SPILLWAY_NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: SPILLWAY_SPILLWAY_NAMESPACE, value: "spillway"}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: proc, mountPath: /host/proc, readOnly: true}
            - {name: sys, mountPath: /host/sys, readOnly: true}
            - {name: cgroup, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: policy, mountPath: /etc/spillway/policy, readOnly: true}
      volumes:
        # Kafka's compression unpacks a native library here, and a collector keeps its pods' history.
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
        - {name: proc, hostPath: {path: /proc, type: Directory}}
        - {name: sys, hostPath: {path: /sys, type: Directory}}
        - {name: cgroup, hostPath: {path: /sys/fs/cgroup, type: Directory}}
        - {name: policy, configMap: {name: spillway-policy}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spillway-ranker
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: ranker
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway
      app.kubernetes.io/instance: "spillway"
      app.kubernetes.io/component: ranker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: ranker
        app.kubernetes.io/instance: spillway
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: spillway
        helm.sh/chart: spillway-0.1.0
    spec:
      serviceAccountName: spillway-ranker
      automountServiceAccountToken: false
      enableServiceLinks: false
      priorityClassName: "system-cluster-critical"
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: spillway
              app.kubernetes.io/instance: "spillway"
              app.kubernetes.io/component: ranker
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: ranker
          image: "spillway-ranker:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: ["--http=0.0.0.0:9472", "--log-format=json"]
          resources: {"limits":{"memory":"768Mi"},"requests":{"cpu":"250m","memory":"768Mi"}}
          ports: [{name: http, containerPort: 9472}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 100}
          # Lenient, since a starved node is when the collector is slowest and most needed.
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          env:
            - {name: SPILLWAY_BOOTSTRAP_SERVERS, value: "kafka:9092"}
            - {name: SPILLWAY_TOPIC_PREFIX, value: "spillway."}
            - {name: SPILLWAY_POLICY, value: /etc/spillway/policy/policy.yaml}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: policy, mountPath: /etc/spillway/policy, readOnly: true}
      volumes:
        # Kafka's compression unpacks a native library here, and a collector keeps its pods' history.
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
        - {name: policy, configMap: {name: spillway-policy}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spillway-actuator
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: spillway
      app.kubernetes.io/instance: "spillway"
      app.kubernetes.io/component: actuator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: actuator
        app.kubernetes.io/instance: spillway
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: spillway
        helm.sh/chart: spillway-0.1.0
    spec:
      serviceAccountName: spillway-actuator
      automountServiceAccountToken: true
      enableServiceLinks: false
      priorityClassName: "system-cluster-critical"
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: spillway
              app.kubernetes.io/instance: "spillway"
              app.kubernetes.io/component: actuator
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: actuator
          image: "spillway-actuator:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: ["--http=0.0.0.0:9473", "--log-format=json"]
          resources: {"limits":{"memory":"512Mi"},"requests":{"cpu":"100m","memory":"512Mi"}}
          ports: [{name: http, containerPort: 9473}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 100}
          # Lenient, since a starved node is when the collector is slowest and most needed.
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          env:
            - {name: SPILLWAY_BOOTSTRAP_SERVERS, value: "kafka:9092"}
            - {name: SPILLWAY_TOPIC_PREFIX, value: "spillway."}
            - {name: SPILLWAY_POLICY, value: /etc/spillway/policy/policy.yaml}
            - {name: SPILLWAY_ENFORCE, value: "false"}
            - {name: SPILLWAY_COLLECTOR_NODES, value: "kubernetes.io/os=linux"}
            - {name: SPILLWAY_SPILLWAY_NAMESPACE, value: "spillway"}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: policy, mountPath: /etc/spillway/policy, readOnly: true}
      volumes:
        # Kafka's compression unpacks a native library here, and a collector keeps its pods' history.
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
        - {name: policy, configMap: {name: spillway-policy}}
---
apiVersion: batch/v1
kind: Job
metadata:
  # A Job cannot be changed, so its name changes with its content.
  name: spillway-topics-863f5a
  namespace: "spillway"
  labels:
    app.kubernetes.io/component: topics
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  backoffLimit: 20
  template:
    metadata:
      labels:
        app.kubernetes.io/component: topics
        app.kubernetes.io/instance: spillway
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: spillway
        helm.sh/chart: spillway-0.1.0
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: topics
          image: "spillway-cli:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: [topics, "--partitions=12"]
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 256Mi}}
          env:
            - {name: SPILLWAY_BOOTSTRAP_SERVERS, value: "kafka:9092"}
            - {name: SPILLWAY_TOPIC_PREFIX, value: "spillway."}
            - {name: SPILLWAY_SAMPLE_RETENTION, value: 336h}
            - {name: SPILLWAY_AUDIT_RETENTION, value: 2160h}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # Kafka's compression unpacks a native library here, and a collector keeps its pods' history.
        - {name: tmp, emptyDir: {sizeLimit: 64Mi}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: spillway-spillway-node-keys
  labels:
    app.kubernetes.io/component: node-keys
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: "spillway"}
    resourceRules:
      - {apiGroups: [coordination.k8s.io], apiVersions: ["*"], resources: [leases], operations: [CREATE, UPDATE]}
  variables:
    - name: byCollector
      expression: request.userInfo.username == "system:serviceaccount:spillway:spillway-collector"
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
kind: ValidatingAdmissionPolicy
metadata:
  name: spillway-spillway-taint-only
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: [nodes], operations: [UPDATE]}
  matchConditions:
    - name: actuator
      expression: request.userInfo.username == "system:serviceaccount:spillway:spillway-actuator"
  variables:
    - name: keys
      expression: '["status-taint.cluster-autoscaler.kubernetes.io/spillway", "spillway.dev/memory-pressure"]'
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
  name: spillway-spillway-node-keys
  labels:
    app.kubernetes.io/component: node-keys
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  policyName: spillway-spillway-node-keys
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: spillway-spillway-taint-only
  labels:
    app.kubernetes.io/component: actuator
    app.kubernetes.io/instance: spillway
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: spillway
    helm.sh/chart: spillway-0.1.0
spec:
  policyName: spillway-spillway-taint-only
  validationActions: [Deny]
