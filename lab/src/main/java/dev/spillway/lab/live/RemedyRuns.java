package dev.spillway.lab.live;

import dev.spillway.lab.rig.Prometheus;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.model.Result;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.io.IOException;
import java.time.Instant;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The remedies' scenarios under the gentle policy, beside the default one and the kubelet alone. */
final class RemedyRuns {
    private static final double LEAST_SHARE = 0.95;
    private static final long WHOLE_GRACE_SECONDS = 30;

    private final LiveRig rig;
    private final Guest guest;
    private final Prometheus alerts;
    private final Scorecard scorecard;
    private final Map<RemedyCase, DoubleSummaryStatistics> unaidedWork = new HashMap<>();
    private int trials;

    RemedyRuns(LiveRig rig, Guest guest, Prometheus alerts, Scorecard scorecard) {
        this.rig = rig;
        this.guest = guest;
        this.alerts = alerts;
        this.scorecard = scorecard;
    }

    /** The kubelet alone comes first, since the others' own speed is held against it. */
    void run(List<RemedyCase> cases, int gentleRuns, int baselineRuns) throws IOException, InterruptedException {
        scorecard.heading("Scenario", "Arm", "OOM kills", "Remedies", "Evicted", "Throughput", "Own speed");
        for (int round = 0; round < Math.max(gentleRuns, baselineRuns); round++) {
            for (RemedyCase each : cases) {
                for (LiveRig.Arm arm : List.of(LiveRig.Arm.KUBELET, LiveRig.Arm.GENTLE, LiveRig.Arm.DEFAULT)) {
                    if (round < (arm == LiveRig.Arm.GENTLE ? gentleRuns : baselineRuns)) {
                        trial(each, arm);
                    }
                }
            }
        }
    }

    private void trial(RemedyCase each, LiveRig.Arm arm) throws IOException, InterruptedException {
        rig.switchTo(arm);
        String namespace = "remedy-" + ++trials;
        Trial trial = new Trial(rig.plane(), guest, rig.kafka(), each.scenario(), namespace);
        if (each.expected() == RemedyCase.Expected.KEPT) {
            rig.plane()
                    .admin()
                    .resource(new PodDisruptionBudgetBuilder()
                            .withNewMetadata()
                            .withNamespace(namespace)
                            .withName("keep")
                            .endMetadata()
                            .withNewSpec()
                            .withMinAvailable(new IntOrString(1))
                            .withNewSelector()
                            .addToMatchLabels("app", RemedyCase.SUSPECT)
                            .endSelector()
                            .endSpec()
                            .build())
                    .create();
        }
        Instant start = Instant.now();
        Trial.Report report = trial.run();
        boolean alerted = alerts.firesSince("SpillwayHeldPodKept", start);
        double work = report.work().getOrDefault(RemedyCase.SUSPECT, 0.0);
        DoubleSummaryStatistics unaided = unaidedWork.computeIfAbsent(each, key -> new DoubleSummaryStatistics());
        if (arm == LiveRig.Arm.KUBELET) {
            unaided.accept(work);
        }
        double speed = unaided.getCount() == 0 ? Double.NaN : work / unaided.getAverage();
        scorecard.row(
                arm == LiveRig.Arm.GENTLE ? Boolean.valueOf(isMet(each, report, speed, alerted)) : null,
                each.scenario().name(),
                arm == LiveRig.Arm.DEFAULT ? "default" : arm.label(),
                report.oomKills(),
                String.join(", ", report.remedies().values()) + (alerted ? ", alert" : ""),
                report.evictions().isEmpty()
                        ? "nobody"
                        : String.join(", ", report.evictions())
                                + (report.graceSeconds() == null ? "" : ", " + report.graceSeconds() + " s of grace"),
                Math.round(100 * report.throughput()) + "%",
                each.expected() == RemedyCase.Expected.LEFT_ALONE
                        ? String.format(Locale.ROOT, "%.0f%% (%.0f MiB)", 100 * speed, work)
                        : "");
    }

    private static boolean isMet(RemedyCase each, Trial.Report report, double speed, boolean alerted) {
        boolean harmless = report.oomKills() == 0
                && report.stopped().isEmpty()
                && report.throughput() >= LEAST_SHARE
                && report.victims().stream()
                        .allMatch(victim -> victim.equals(each.scenario().victim()));
        return harmless
                && switch (each.expected()) {
                    case LEFT_ALONE -> speed >= LEAST_SHARE;
                    case MOVED -> report.remedies().containsKey(Result.MOVED);
                    case EVICTED_WITH_WHOLE_GRACE ->
                        report.spillwayEvicted()
                                && Long.valueOf(WHOLE_GRACE_SECONDS).equals(report.graceSeconds());
                    case EVICTED -> report.spillwayEvicted();
                    case KEPT -> report.remedies().containsKey(Result.HELD) && alerted;
                };
    }
}
