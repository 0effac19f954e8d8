{{/* What the chart reads from the policy. Each template takes ROOT unless it says otherwise. */}}

{{/*
The policy file. Helm drops a null key that has a default, and with --reuse-values every null key gets one. So
enforcement.namespaces has a placeholder for its default: where that is gone, the user wrote null, which is nowhere.
*/}}
{{- define "spillway.policy" -}}
{{- $policy := deepCopy .Values.policy }}
{{- if kindIs "map" $policy.enforcement }}
{{- if eq (toString $policy.enforcement.namespaces) "(everywhere)" }}
{{- $_ := unset $policy.enforcement "namespaces" }}
{{- if not $policy.enforcement }}{{ $_ := unset $policy "enforcement" }}{{ end }}
{{- else if kindIs "invalid" $policy.enforcement.namespaces }}
{{- $_ := set $policy.enforcement "namespaces" list }}
{{- end }}
{{- end }}
{{- toYaml $policy }}
{{- end }}

{{/* Takes (list ROOT KEY...). Not empty if the section at those keys is enabled in the policy or in any of its pools. */}}
{{- define "spillway.policyEnables" -}}
{{- $policy := (first .).Values.policy }}{{ $keys := append (rest .) "enabled" }}{{ $policies := list $policy }}
{{- range $policy.pools }}{{ $policies = append $policies .policy }}{{ end }}
{{- range $value := $policies }}
{{- range $key := $keys }}{{ if kindIs "map" $value }}{{ $value = get $value $key }}{{ else }}{{ $value = "" }}{{ end }}{{ end }}
{{- if has (toString $value | lower) (list "true" "yes" "on") }}true{{ end }}
{{- end }}
{{- end }}

{{/* The key of the actuator's taint, and the one that release 2 used, which it still lifts. */}}
{{- define "spillway.taintKeys" -}}
["status-taint.cluster-autoscaler.kubernetes.io/spillway", "spillway.dev/memory-pressure"]
{{- end }}

{{/* Not empty where the policy asks for taints, or evictions are enforced and it leaves them on. */}}
{{- define "spillway.setsTaints" -}}
{{- $off := has (dig "enabled" true (.Values.policy.taint | default dict) | toString | lower) (list "false" "no" "off") }}
{{- if or (include "spillway.policyEnables" (list . "taint")) (and (eq (toString .Values.enforce) "true") (not $off)) }}true{{ end }}
{{- end }}

{{/*
Takes (list ROOT CLUSTER_ROLE). Not empty if the actuator needs to patch nodes: to set taints, or, in the upgrade that turns
them off, to lift those that still stand.
*/}}
{{- define "spillway.patchesNodes" -}}
{{- if include "spillway.setsTaints" (first .) }}true
{{- else if contains "\"patch\"" (toJson (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (last .)).rules) }}
{{- range (lookup "v1" "Node" "" "").items }}
{{- range .spec.taints }}{{ if has .key (include "spillway.taintKeys" . | fromJsonArray) }}true{{ end }}{{ end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Not empty if the policy, or any of its pools, lists a namespace in which limits may be raised. */}}
{{- define "spillway.resizes" -}}
{{- $policies := list .Values.policy }}
{{- range .Values.policy.pools }}{{ $policies = append $policies .policy }}{{ end }}
{{- range $policies }}{{ if (((. | default dict).ownLimit | default dict).resizeNamespaces) }}true{{ end }}{{ end }}
{{- end }}
