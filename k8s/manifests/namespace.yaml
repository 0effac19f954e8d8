apiVersion: v1
kind: Namespace
metadata:
  name: spillway
  labels:
    # For the collector's host mounts. No container is privileged.
    pod-security.kubernetes.io/enforce: privileged
