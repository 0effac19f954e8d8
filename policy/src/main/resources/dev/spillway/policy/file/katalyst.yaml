# Katalyst v0.5.3's memory eviction in place of Spillway's rules. docs/katalyst.md lists the departures.
runningOut: {enabled: false}
thrashing: {enabled: false}
stuck: {enabled: false}
remedies:
  hold: {enabled: false}
slowLeak: {enabled: false}
ownLimit: {warn: false}
katalyst:
  numaWatermark: {enabled: true}
  systemPressure: {enabled: true}
  reclaimedOvercommit: {enabled: true}
