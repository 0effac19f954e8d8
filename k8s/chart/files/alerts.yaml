groups:
  - name: spillway
    rules:
      - alert: SpillwayCollectorSilent
        expr: >-
          time() - spillway_collector_last_published_timestamp_seconds > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} publishes no samples, so its node is unprotected. Read its /readyz."
          runbook_url: "docs/runbook.md#spillwaycollectorsilent"
      - alert: SpillwayCollectorGone
        expr: >-
          group by (instance) (up{spillway="collector"} == 0)
          or (group by (instance) (max_over_time(spillway_collector_last_published_timestamp_seconds[30m])) and on (instance) up == 0)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The collector {{ $labels.instance }} does not answer, so its node is unprotected."
          runbook_url: "docs/runbook.md#spillwaycollectorgone"
      - alert: SpillwayNoCollector
        expr: >-
          absent(spillway_collector_last_published_timestamp_seconds)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No collector answers. Read the events of its DaemonSet."
          runbook_url: "docs/runbook.md#spillwaynocollector"
      - alert: SpillwayCollectorBlind
        expr: >-
          spillway_collector_pods_without_cgroup > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} finds no cgroup for running pods. Check its host mounts."
          runbook_url: "docs/runbook.md#spillwaycollectorblind"
      - alert: SpillwayRankerIdle
        expr: >-
          sum(rate(spillway_ranker_samples_total[5m])) == 0 or absent(spillway_ranker_samples_total)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No ranker is judging samples."
          runbook_url: "docs/runbook.md#spillwayrankeridle"
      - alert: SpillwayRankerBehind
        expr: >-
          histogram_quantile(0.9, sum by (le) (rate(spillway_ranker_sample_age_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Samples wait over 5 s to be judged, and decisions will expire. Add rankers."
          runbook_url: "docs/runbook.md#spillwayrankerbehind"
      - alert: SpillwayNoActiveActuator
        expr: >-
          sum(spillway_assigned_partitions{topic=~".*decisions"}) == 0 or absent(spillway_actuator_enforcing)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No actuator is reading decisions."
          runbook_url: "docs/runbook.md#spillwaynoactiveactuator"
      - alert: SpillwayPaused
        expr: >-
          max(spillway_actuator_paused) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Evictions have been paused for an hour, or the pause switch cannot be read."
          runbook_url: "docs/runbook.md#spillwaypaused"
      - alert: SpillwayPolicyInvalid
        expr: >-
          spillway_policy_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use the edited policy and runs the last good one. It would not restart. Run spillway policy check."
          runbook_url: "docs/runbook.md#spillwaypolicyinvalid"
      - alert: SpillwayBreakerOpen
        expr: >-
          sum(increase(spillway_actuator_outcomes_total{result="BREAKER_OPEN"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Much of the fleet reports pressure at once, so nothing is evicted. Run spillway status."
          runbook_url: "docs/runbook.md#spillwaybreakeropen"
      - alert: SpillwayEvictionsRefused
        expr: >-
          sum by (result) (increase(spillway_actuator_outcomes_total{dry_run="false",result=~"BLOCKED_BY_PDB|MULTIPLE_PDBS|FORBIDDEN|DENIED_BY_WEBHOOK|NO_FIT|BUDGET_EXCEEDED|BACKED_OFF|GAVE_UP|PROTECTED|TOO_YOUNG|PAUSED|THROTTLED|NAMESPACE_TERMINATING|NOT_EVICTED|EXPIRED|API_UNAVAILABLE"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Evictions ended in {{ $labels.result }}. Run spillway audit --result {{ $labels.result }}."
          runbook_url: "docs/runbook.md#spillwayevictionsrefused"
      - alert: SpillwayForgedDecision
        expr: >-
          sum(increase(spillway_actuator_outcomes_total{result=~"WRONG_NODE|INVALID"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A decision was malformed, or named a pod on another node. Check who can write to the topics."
          runbook_url: "docs/runbook.md#spillwayforgeddecision"
      - alert: SpillwayUnconfirmedSamples
        expr: >-
          sum(increase(spillway_actuator_outcomes_total{result="UNCONFIRMED"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A decision rested on samples that its node may not have written, and was refused. Run spillway audit --result UNCONFIRMED."
          runbook_url: "docs/runbook.md#spillwayunconfirmedsamples"
      - alert: SpillwayBadRecords
        expr: >-
          sum by (topic) (increase(spillway_bad_records_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Records in {{ $labels.topic }} cannot be decoded. The log gives their offsets."
          runbook_url: "docs/runbook.md#spillwaybadrecords"
      - alert: SpillwayHeldPodKept
        expr: >-
          sum(increase(spillway_actuator_held_evictions_refused_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A pod is stalled at its fence and its eviction is refused. After remedies.hold.maxDuration it can be killed at its wall. Run spillway status and spillway audit --kind EVICT."
          runbook_url: "docs/runbook.md#spillwayheldpodkept"
      - alert: SpillwayRemedyFailing
        expr: >-
          spillway_collector_remedies_failing > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot apply or release a {{ $labels.kind }}. Its log says why."
          runbook_url: "docs/runbook.md#spillwayremedyfailing"
      - alert: SpillwayRemediesRefused
        expr: >-
          sum by (result) (increase(spillway_actuator_remedy_outcomes_total{dry_run="false",result=~"FORBIDDEN|BUDGET_EXCEEDED|EXPIRED|API_UNAVAILABLE|UNKNOWN|WRONG_NODE|RESIZE_DEFERRED|RESIZE_INFEASIBLE|OVER_QUOTA"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Moves or resizes ended in {{ $labels.result }}. Run spillway audit --kind MOVE,RESIZE --result {{ $labels.result }}."
          runbook_url: "docs/runbook.md#spillwayremediesrefused"
      # A namespace's series begins at 1, which increase() alone would miss. One that was only not scraped for a while is not new.
      - alert: SpillwayNoUsefulVictim
        expr: >-
          sum by (pod_namespace) (increase(spillway_ranker_findings_total{kind="NO_USEFUL_VICTIM"}[15m]) > 0 or (spillway_ranker_findings_total{kind="NO_USEFUL_VICTIM"} unless last_over_time(spillway_ranker_findings_total{kind="NO_USEFUL_VICTIM"}[1d] offset 15m)))
        labels: {severity: critical}
        annotations:
          summary: "A node is short of memory and no eviction would help. The cause's namespace is {{ $labels.pod_namespace }}. Run spillway audit --kind NO_USEFUL_VICTIM --since 1h."
          runbook_url: "docs/runbook.md#spillwaynousefulvictim"
      - alert: SpillwaySlowLeak
        expr: >-
          sum by (pod_namespace) (increase(spillway_ranker_findings_total{rule="SLOW_LEAK"}[1h]) > 0 or (spillway_ranker_findings_total{rule="SLOW_LEAK"} unless last_over_time(spillway_ranker_findings_total{rule="SLOW_LEAK"}[1d] offset 1h)))
        labels: {severity: warning}
        annotations:
          summary: "A pod in the namespace {{ $labels.pod_namespace }} will fill its node within hours. Run spillway audit --rule SLOW_LEAK --since 1d."
          runbook_url: "docs/runbook.md#spillwayslowleak"
      - alert: SpillwayEvictionUnknown
        expr: >-
          sum(increase(spillway_actuator_outcomes_total{dry_run="false",result=~"UNKNOWN|UNREADABLE"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "An eviction request went unanswered, or a decision could not be read. Run spillway audit --result UNKNOWN,UNREADABLE --since 1h."
          runbook_url: "docs/runbook.md#spillwayevictionunknown"
      - alert: SpillwayLongHold
        expr: >-
          spillway_collector_remedies{kind="HOLD"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has held a pod behind a fence for 15 minutes. Run spillway status."
          runbook_url: "docs/runbook.md#spillwaylonghold"
      - alert: SpillwayLateSamples
        expr: >-
          sum(rate(spillway_ranker_unused_samples_total{reason=~"LATE_SAMPLE|BROKEN_CHAIN"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Samples arrive late or incomplete, and can trigger nothing. Run spillway doctor --only kafka."
          runbook_url: "docs/runbook.md#spillwaylatesamples"
      - alert: SpillwayNodeWithoutCollector
        expr: >-
          min(spillway_actuator_nodes_without_collector) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} ready node(s) have no collector that reports, and are unprotected. Run spillway status."
          runbook_url: "docs/runbook.md#spillwaynodewithoutcollector"
      # These name a workload, so that a route on `namespace` can send them to its team. Each lasts 15 minutes.
      - alert: SpillwayPodHeld
        expr: >-
          time() - max by (pod_node, pod_namespace, workload, cause) (spillway_actuator_pod_event_timestamp_seconds{event="HOLD"}) < 900
        labels: {severity: info, node: "{{ $labels.pod_node }}", namespace: "{{ $labels.pod_namespace }}"}
        annotations:
          summary: "A pod of {{ $labels.pod_namespace }}/{{ $labels.workload }} reached its fence on {{ $labels.pod_node }}, and the kernel slowed it down."
          runbook_url: "docs/runbook.md#spillwaypodheld"
      - alert: SpillwayPodEvicted
        expr: >-
          time() - max by (pod_node, pod_namespace, workload, cause) (spillway_actuator_pod_event_timestamp_seconds{event="EVICTION"}) < 900
        labels: {severity: warning, node: "{{ $labels.pod_node }}", namespace: "{{ $labels.pod_namespace }}"}
        annotations:
          summary: "Spillway evicted a pod of {{ $labels.pod_namespace }}/{{ $labels.workload }} from {{ $labels.pod_node }}, by the rule {{ $labels.cause }}."
          runbook_url: "docs/runbook.md#spillwaypodevicted"
      - alert: SpillwayPodNotEvicted
        expr: >-
          time() - max by (pod_node, pod_namespace, workload, cause) (spillway_actuator_pod_event_timestamp_seconds{event="REFUSAL"}) < 900
        labels: {severity: warning, node: "{{ $labels.pod_node }}", namespace: "{{ $labels.pod_namespace }}"}
        annotations:
          summary: "{{ $labels.pod_node }} is short of memory, and the eviction of a pod of {{ $labels.pod_namespace }}/{{ $labels.workload }} ended in {{ $labels.cause }}."
          runbook_url: "docs/runbook.md#spillwaypodnotevicted"
      - alert: SpillwayKilledAtWall
        expr: >-
          time() - max by (pod_node, pod_namespace, workload, cause) (spillway_actuator_pod_event_timestamp_seconds{event="KILL",cause="OOM_KILL_AT_WALL"}) < 900
        labels: {severity: warning, node: "{{ $labels.pod_node }}", namespace: "{{ $labels.pod_namespace }}"}
        annotations:
          summary: "A held pod of {{ $labels.pod_namespace }}/{{ $labels.workload }} went on growing on {{ $labels.pod_node }}, and the kernel killed it at its wall."
          runbook_url: "docs/runbook.md#spillwaykilledatwall"
      - alert: SpillwayOomKill
        expr: >-
          time() - max by (pod_node, pod_namespace, workload, cause) (spillway_actuator_pod_event_timestamp_seconds{event="KILL",cause="OOM_KILL"}) < 900
        labels: {severity: critical, node: "{{ $labels.pod_node }}", namespace: "{{ $labels.pod_namespace }}"}
        annotations:
          summary: "{{ $labels.pod_node }} ran out of memory, and the kernel killed a process of {{ $labels.pod_namespace }}/{{ $labels.workload }}."
          runbook_url: "docs/runbook.md#spillwayoomkill"
