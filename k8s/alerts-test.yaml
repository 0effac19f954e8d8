# promtool test rules k8s/alerts-test.yaml
rule_files: [chart/files/alerts.yaml]
tests:
  - name: a collector that stays away keeps its alert, and one that never came up raises it
    interval: 1m
    input_series:
      - {series: 'up{instance="gone",spillway="collector"}', values: 1x5 0x120}
      - {series: 'spillway_collector_last_published_timestamp_seconds{instance="gone"}', values: 0+60x5 stale}
      - {series: 'up{instance="never",spillway="collector"}', values: 0x125}
      - {series: 'up{instance="well",spillway="collector"}', values: 1x125}
      - {series: 'spillway_collector_last_published_timestamp_seconds{instance="well"}', values: 0+60x125}
      - {series: 'up{instance="stranger"}', values: 0x125}
    alert_rule_test:
      - eval_time: 2h
        alertname: SpillwayCollectorGone
        exp_alerts:
          - exp_labels: {instance: gone, severity: warning}
            exp_annotations: {summary: "The collector gone does not answer, so its node is unprotected.", runbook_url: "docs/runbook.md#spillwaycollectorgone"}
          - exp_labels: {instance: never, severity: warning}
            exp_annotations: {summary: "The collector never does not answer, so its node is unprotected.", runbook_url: "docs/runbook.md#spillwaycollectorgone"}
      - {eval_time: 2h, alertname: SpillwayNoCollector, exp_alerts: []}

  - name: a scrape without the chart's label still notices a collector that stops
    interval: 1m
    input_series:
      - {series: 'up{instance="gone"}', values: 1x5 0x20}
      - {series: 'spillway_collector_last_published_timestamp_seconds{instance="gone"}', values: 0+60x5 stale}
    alert_rule_test:
      - eval_time: 15m
        alertname: SpillwayCollectorGone
        exp_alerts:
          - exp_labels: {instance: gone, severity: warning}
            exp_annotations: {summary: "The collector gone does not answer, so its node is unprotected.", runbook_url: "docs/runbook.md#spillwaycollectorgone"}

  - name: a DaemonSet that makes no pod has no target to be down
    alert_rule_test:
      - eval_time: 10m
        alertname: SpillwayNoCollector
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No collector answers. Read the events of its DaemonSet.", runbook_url: "docs/runbook.md#spillwaynocollector"}

  - name: an OOM kill pages for 15 minutes with its workload, and one at a wall has an alert of its own
    interval: 1m
    input_series:
      - {series: 'spillway_actuator_pod_event_timestamp_seconds{event="KILL",cause="OOM_KILL",pod_node="n1",pod_namespace="shop",workload="Deployment/cart",namespace="spillway"}', values: _x10 600x60}
      - {series: 'spillway_actuator_pod_event_timestamp_seconds{event="KILL",cause="OOM_KILL_AT_WALL",pod_node="n2",pod_namespace="batch",workload="Job/sort"}', values: _x10 600x60}
    alert_rule_test:
      - {eval_time: 26m, alertname: SpillwayOomKill, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwayOomKill
        exp_alerts:
          - exp_labels: {node: n1, pod_node: n1, namespace: shop, pod_namespace: shop, workload: Deployment/cart, cause: OOM_KILL, severity: critical}
            exp_annotations:
              summary: "n1 ran out of memory, and the kernel killed a process of shop/Deployment/cart."
              runbook_url: "docs/runbook.md#spillwayoomkill"
      - eval_time: 20m
        alertname: SpillwayKilledAtWall
        exp_alerts:
          - exp_labels: {node: n2, pod_node: n2, namespace: batch, pod_namespace: batch, workload: Job/sort, cause: OOM_KILL_AT_WALL, severity: warning}
            exp_annotations:
              summary: "A held pod of batch/Job/sort went on growing on n2, and the kernel killed it at its wall."
              runbook_url: "docs/runbook.md#spillwaykilledatwall"

  - name: a later shortage with no victim pages again
    interval: 1m
    input_series:
      - {series: 'spillway_ranker_findings_total{kind="NO_USEFUL_VICTIM",rule="RUNNING_OUT",pod_namespace="payments"}', values: 1x40 2x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: SpillwayNoUsefulVictim, exp_alerts: []}
      - eval_time: 45m
        alertname: SpillwayNoUsefulVictim
        exp_alerts:
          - exp_labels: {pod_namespace: payments, severity: critical}
            exp_annotations:
              summary: "A node is short of memory and no eviction would help. The cause's namespace is payments. Run spillway audit --kind NO_USEFUL_VICTIM --since 1h."
              runbook_url: "docs/runbook.md#spillwaynousefulvictim"

  - name: a slow leak names its namespace
    interval: 1m
    input_series:
      - {series: 'spillway_ranker_findings_total{kind="WARN",rule="SLOW_LEAK",pod_namespace="shop"}', values: _x10 1x120}
    alert_rule_test:
      - {eval_time: 100m, alertname: SpillwaySlowLeak, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwaySlowLeak
        exp_alerts:
          - exp_labels: {pod_namespace: shop, severity: warning}
            exp_annotations:
              summary: "A pod in the namespace shop will fill its node within hours. Run spillway audit --rule SLOW_LEAK --since 1d."
              runbook_url: "docs/runbook.md#spillwayslowleak"

  - name: a refusal alerts, and a dry run's does not
    interval: 1m
    input_series:
      - {series: 'spillway_actuator_outcomes_total{dry_run="false",result="DENIED_BY_WEBHOOK"}', values: 0x10 1x20}
      - {series: 'spillway_actuator_outcomes_total{dry_run="true",result="BLOCKED_BY_PDB"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: SpillwayEvictionsRefused, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwayEvictionsRefused
        exp_alerts:
          - exp_labels: {result: DENIED_BY_WEBHOOK, severity: warning}
            exp_annotations:
              summary: "Evictions ended in DENIED_BY_WEBHOOK. Run spillway audit --result DENIED_BY_WEBHOOK."
              runbook_url: "docs/runbook.md#spillwayevictionsrefused"

  - name: an unanswered eviction alerts
    interval: 1m
    input_series:
      - {series: 'spillway_actuator_outcomes_total{dry_run="false",result="UNKNOWN"}', values: 0x10 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: SpillwayEvictionUnknown, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwayEvictionUnknown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "An eviction request went unanswered, or a decision could not be read. Run spillway audit --result UNKNOWN,UNREADABLE --since 1h."
              runbook_url: "docs/runbook.md#spillwayevictionunknown"

  - name: a long hold alerts, and a short one or a move does not
    interval: 1m
    input_series:
      - {series: 'spillway_collector_remedies{instance="long",kind="HOLD"}', values: 1x30}
      - {series: 'spillway_collector_remedies{instance="short",kind="HOLD"}', values: 0x10 1x20}
      - {series: 'spillway_collector_remedies{instance="moved",kind="MOVE"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: SpillwayLongHold, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwayLongHold
        exp_alerts:
          - exp_labels: {instance: long, kind: HOLD, severity: warning}
            exp_annotations:
              summary: "long has held a pod behind a fence for 15 minutes. Run spillway status."
              runbook_url: "docs/runbook.md#spillwaylonghold"

  - name: late samples alert once they go on
    interval: 1m
    input_series:
      - {series: 'spillway_ranker_unused_samples_total{reason="LATE_SAMPLE"}', values: 0+60x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: SpillwayLateSamples, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwayLateSamples
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Samples arrive late or incomplete, and can trigger nothing. Run spillway doctor --only kafka."
              runbook_url: "docs/runbook.md#spillwaylatesamples"

  - name: a node with no collector alerts, and an actuator that has just started does not
    interval: 1m
    input_series:
      - {series: 'spillway_actuator_nodes_without_collector{instance="a"}', values: 0x5 2x30}
      - {series: 'spillway_actuator_nodes_without_collector{instance="starting"}', values: 900x35}
    alert_rule_test:
      - {eval_time: 12m, alertname: SpillwayNodeWithoutCollector, exp_alerts: []}
      - eval_time: 20m
        alertname: SpillwayNodeWithoutCollector
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "2 ready node(s) have no collector that reports, and are unprotected. Run spillway status."
              runbook_url: "docs/runbook.md#spillwaynodewithoutcollector"
