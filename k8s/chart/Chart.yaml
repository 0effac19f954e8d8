apiVersion: v2
name: spillway
description: NUMA-aware memory-pressure eviction
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
