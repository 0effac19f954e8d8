# false:  a dry run. Nobody is evicted, and nothing on a node is written.
# fences: the collectors keep fences, and evictions stay a dry run. This can still kill: a pod that goes on past its
#         fence to its wall is OOM-killed by the kernel. It needs collector.remedies: true.
# true:   evict too. collector.remedies must then be stated.
enforce: false

# Before an eviction, the actuator checks that the node itself wrote the samples behind it; see docs/safety.md. That needs
# Kubernetes 1.30, and an older cluster goes without. true turns the check off on any cluster. A compromised node could
# then get pods evicted on other nodes.
trustSamples: false

# The policy file's content; see docs/policy.md. Changes are reloaded without a restart.
policy:
  extends: default
  enforcement:
    # A list limits enforcement to those namespaces, and an empty or null one enforces nowhere. This placeholder stands for
    # leaving the key out, since Helm cannot otherwise tell that from null.
    namespaces: (everywhere)

# A Job runs `spillway policy check` before each install and upgrade. If the check fails, so does the install or the upgrade.
# The Job has the image, the placement, the labels and the annotations of `topics`, as has the Job that cleans up after an uninstall.
policyCheck:
  enabled: true
  # Fail on a warning too.
  strict: false

image:
  # Images are PREFIX-collector, PREFIX-ranker, PREFIX-actuator and PREFIX-cli.
  prefix: spillway
  # Default: the chart's appVersion. Each part can have a tag and a digest of its own.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# On every object and pod.
commonLabels: {}

# A volume, without its name, whose jars go on every part's classpath, such as {persistentVolumeClaim: {claimName: jars}}.
# For {emptyDir: {}}, fill it from each part's initContainers, where the volume is called "jars".
extraJars: {}

# Leave user ids to OpenShift, give the collector a SecurityContextConstraints, and allow DNS on port 5353.
openshift: false

# GKE admits the critical priority classes outside kube-system only where a ResourceQuota names them.
priorityQuota:
  enabled: true

kafka:
  bootstrapServers: kafka:9092
  topicPrefix: spillway.
  schemaRegistry: ""

# NOT FOR PRODUCTION: one broker in the cluster, with no replica and no authentication, in place of kafka.bootstrapServers.
# The chart refuses it with `enforce: true`.
trialKafka:
  enabled: false
  # A calm node takes about 24 MB a day. Empty keeps the data only as long as the pod.
  storage: 50Gi
  storageClassName: ""
  resources:
    requests: {cpu: 250m, memory: 2Gi}
    limits: {memory: 2Gi}
  tolerations: []
  nodeSelector: {}

# Each part can name Secrets of its own, so that only the ranker holds the right to write decisions:
#   kafkaSecret     holds client.properties, and is mounted at /etc/spillway/kafka
#   registrySecret  holds registry.properties, and is mounted at /etc/spillway/registry
# extraVolumes and extraVolumeMounts bring in key and trust stores.
collector:
  image: {tag: "", digest: ""}
  kafkaSecret: ""
  registrySecret: ""
  interval: 1s
  # Let the collector keep fences and make moves; see docs/remedies.md. We recommend true. Unless `enforce` is false, that
  # runs it as root, without capabilities, with the cgroup mount writable. With false it stays read-only, and Spillway
  # can only evict. `enforce: fences`, `extends: gentle` and moves need true. A dry run shows what fences would do,
  # unless this is false.
  remedies: null
  # Also mount the memory and cpuset hierarchies, each read-only. Only for nodes with cgroup v1.
  cgroupV1: false
  # Read the kubelet's CPU manager state, for topology hints. Only root may read it, so this runs the
  # collector as root, without capabilities, with the kubelet's folder mounted. That folder holds every pod's volumes,
  # Secrets among them. The folder is read-only, but the volumes mounted in it are not.
  cpuManagerState: false
  kubeletDir: /var/lib/kubelet
  # The kubelet's reservedSystemCPUs, such as "0-1,32-33", if it has them. Topology hints leave them out.
  reservedCpus: ""
  # The kubelet's --cgroup-root. Only needed where the search does not find the pods.
  cgroupRoot: ""
  # Only for a collector that runs as root. Under SELinux, an ordinary container may write neither cgroups nor the host's
  # /run. Nodes without SELinux ignore this.
  seLinuxOptions: {type: spc_t, level: s0}
  hostNetwork: false
  # The kubelet gives this class the OOM score of a Guaranteed pod, and never evicts it.
  priorityClassName: system-node-critical
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 192Mi}
  tolerations:
    - operator: Exists
  nodeSelector:
    kubernetes.io/os: linux
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  initContainers: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

ranker:
  image: {tag: "", digest: ""}
  kafkaSecret: ""
  registrySecret: ""
  # Up to one for each partition of the samples topic.
  replicas: 2
  priorityClassName: system-cluster-critical
  resources:
    requests: {cpu: 250m, memory: 768Mi}
    limits: {memory: 768Mi}
  tolerations: []
  nodeSelector: {}
  # Default: spread over nodes where possible.
  topologySpreadConstraints: []
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  initContainers: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

actuator:
  image: {tag: "", digest: ""}
  kafkaSecret: ""
  registrySecret: ""
  # Write Events for what a dry run finds too. Their reasons begin with DryRun.
  eventsInDryRun: false
  # One is active; the other stands by.
  replicas: 2
  priorityClassName: system-cluster-critical
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 512Mi}
  tolerations: []
  nodeSelector: {}
  # Default: spread over nodes where possible.
  topologySpreadConstraints: []
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  initContainers: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

# The fleet's page; see docs/ui.md. It has no login, and no rights in the cluster. Give it the Kafka user `auditor`.
ui:
  enabled: false
  # Where people reach it, through a proxy of your own that logs them in. Events then link there, and the page gets a
  # Service. Without a URL it listens on its pod's loopback, for `kubectl port-forward`.
  url: ""
  # Who may reach that Service, as a NetworkPolicy's peers. Name your proxy here, since an empty list is nobody.
  from: []
  image: {tag: "", digest: ""}
  kafkaSecret: ""
  registrySecret: ""
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 768Mi}
  tolerations: []
  nodeSelector: {}
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  initContainers: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

# A Job that runs `spillway topics`. It is left out when Strimzi makes the topics.
topics:
  create: true
  partitions: 12
  # The Job sets these on new topics only. The second is for decisions and outcomes.
  sampleRetentionHours: 336
  auditRetentionDays: 90
  image: {tag: "", digest: ""}
  kafkaSecret: ""
  tolerations: []
  nodeSelector: {}
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  initContainers: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

rbac:
  # The rights follow from what is turned on. The actuator may patch nodes and list pods only where it sets taints.
  create: true

serviceAccount:
  # If false, provide RELEASE-collector, RELEASE-ranker and RELEASE-actuator yourself.
  create: true

podDisruptionBudget:
  enabled: true

networkPolicy:
  enabled: false
  # Who may reach the metrics port. The default is any pod in the cluster, and an empty list is nobody.
  metricsFrom:
    - namespaceSelector: {}
  # Ports that the services may call: DNS, the API server, Kafka and the registry.
  egressPorts: [53, 443, 6443, 8081, 9092, 9093]

# An Endpoints object holds 1,000 addresses, so a ServiceMonitor misses the collectors past that. Use the PodMonitor there.
# With both on, the PodMonitor scrapes the collectors and the ServiceMonitor the rest.
podMonitor:
  enabled: false
  labels: {}
  # Default: Prometheus' own.
  interval: ""
  relabelings: []
  metricRelabelings: []

serviceMonitor:
  enabled: false
  labels: {}
  interval: ""
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  # Where your on-call reads docs/runbook.md. Each alert's runbook_url is this, and its own anchor.
  runbookUrl: docs/runbook.md
  labels: {}

# A ConfigMap that Grafana's sidecar picks up.
dashboard:
  enabled: false

strimzi:
  topics: false
  users: false
  cluster: kafka
  # Where the Kafka resource lives. Default: this release's namespace.
  namespace: ""
  # Default: kafka.strimzi.io/v1 where the cluster serves it, else v1beta2. `helm template` sees no cluster, so set it there.
  apiVersion: ""
  authentication: scram-sha-512
