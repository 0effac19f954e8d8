# The default policy, which also moves a pod to another NUMA node where that spares an eviction.
remedies:
  move: {enabled: true}
