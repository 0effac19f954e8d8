# Every key, with its default. docs/policy.md gives the reasons.
includeDeviceMemory: false
freshness:
  lateAfter: 5s
  decisionTtl: 30s
reserve: 128Mi + 1%
kubeletEvictionThreshold: 0
stuck:
  enabled: true
runningOut:
  enabled: true
  trend: 6s
  minGrace: 30s
  maxGrace: 2m
thrashing:
  enabled: true
  refaultsPerSecond: 0.25%
  stall: 20%
  headroomBelow: 50%
  sustain: 6s
slowLeak:
  enabled: true
  warnWithin: 24h
ownLimit:
  warn: true
  resizeNamespaces: []
  evictNamespaces: []
  step: 25%
  maxHold: 2m
  budgets:
    node: {resizes: 20, per: 10m}
    cluster: {resizes: 200, per: 10m}
victims:
  ranking: [growth, qos.pod, priority.pod, qos.class, over-owed]
  backoff: 10s
  maxBackoff: 1m
katalyst:
  topN: 1
  numaWatermark:
    enabled: false
    period: 5s
    timesThreshold: 4
    minimumShare: 0.1%
    ranking: [qos.pod, priority.pod, mem.total.numa.container]
  systemPressure:
    enabled: false
    period: 30s
    freeMinimum: 0
    kswapdPagesPerSecond: 2000
    kswapdDuration: 2m
    coolDown: 35s
    ranking: [qos.pod, priority.pod, mem.usage.container]
  rssOveruse:
    enabled: false
    ratio: 1.05
    selector: {}
  reclaimedOvercommit:
    enabled: false
    ratio: 5.0
    allocatableMemory: null
    allocatableMilliCpu: null
    skipZeroAllocatable: false
    nonZeroDefaults: true
    grace: 60s
protections:
  namespaces: []
  selectors: []
  daemonSets: true
  kafka: true
  safeToEvictFalse: true
  doNotDisrupt: true
  ownerless: true
  localStorage: true
  minPodAge: 0s
grace:
  reclaimed: 15s
  shared: 60s
  dedicated: 2m
  urgent: 3s
  shortenGuaranteed: false
  shortenStatefulSets: false
budgets:
  node: {evictions: 3, per: 10m}
  workload: {evictions: 3, per: 10m}
  namespace: {evictions: 10, per: 10m}
  cluster: {evictions: 20, per: 10m}
workloadBackoff:
  initial: 1m
  giveUpAfter: 5
  forgetAfter: 6h
breaker:
  share: 20%
  minNodes: 10
  window: 5m
enforcement:
  enabled: true
  # namespaces and nodeSelector are left out, which means everywhere.
taint:
  enabled: true
  duration: 30s
  maxShare: 10%
nodeFit: record
remedies:
  hold:
    enabled: true
    patience: 10s
    maxDuration: 10m
  move:
    enabled: false
    maxSize: 1Gi
    timeout: 15s
    maxDuration: 30m
  timeToLive: 2m
  budgets:
    node: {remedies: 100, per: 10m}
    cluster: {remedies: 500, per: 10m}
numaAnnotationNamespaces: []
