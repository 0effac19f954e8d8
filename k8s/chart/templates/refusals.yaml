{{- /* Values that would not do what they seem to say. This renders no object. */}}
{{- $enforce := toString .Values.enforce }}
{{- if and .Values.trialKafka.enabled (eq $enforce "true") }}
{{- fail "trialKafka is not for production: whoever reaches it can forge a decision. Set kafka.bootstrapServers, and turn it off, before enforce=true. It may serve enforce=fences" }}
{{- end }}
{{- if and (eq $enforce "true") (not (kindIs "bool" .Values.collector.remedies)) }}
{{- fail "with enforce=true, state collector.remedies. We recommend true: the collector then runs as root and keeps fences, which stop a leak before it harms a neighbour. With false it stays read-only, and Spillway can only evict" }}
{{- end }}
{{- if and (eq $enforce "fences") (not .Values.collector.remedies) }}
{{- fail "enforce=fences needs collector.remedies=true, since only a collector that runs as root can write a fence" }}
{{- end }}
{{- if and (not .Values.collector.remedies) (or (eq (toString .Values.policy.extends) "gentle") (include "spillway.policyEnables" (list $ "remedies" "move"))) }}
{{- fail "the policy asks for moves, as `extends: gentle` does, and a read-only collector cannot make them, so those pods would be evicted instead. Set collector.remedies=true, or take them out of the policy" }}
{{- end }}
{{- range $part := list "collector" "ranker" "actuator" }}
{{- if not (kindIs "map" (get $.Values $part).nodeSelector) }}
{{- fail (printf "%s.nodeSelector is null, which would let it run on every node. Give it a label, or leave the key out for the default" $part) }}
{{- end }}
{{- end }}
{{- $enforcement := .Values.policy.enforcement | default dict }}
{{- if and (hasKey $enforcement "nodeSelector") (not (compact (values ($enforcement.nodeSelector | default dict)))) (ne (toJson $enforcement.nodeSelector) "{}") }}
{{- fail "policy.enforcement.nodeSelector has no term left, and Helm can drop such a key, which would enforce on every node. Leave the key out to mean that, or set policy.enforcement.enabled=false" }}
{{- end }}
