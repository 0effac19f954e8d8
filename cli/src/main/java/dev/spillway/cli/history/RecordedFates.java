package dev.spillway.cli.history;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodSample;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Infers what an actuator would have read in a pod's status, which a recording lacks. A pod's cgroup outlasts its
 * processes' restarts, so one that goes was ended, and the kubelet ends pods only when the whole machine is short.
 */
final class RecordedFates {
    private static final long PATIENCE_MILLIS = 15_000;
    private static final long KILL_EXPLAINS_MILLIS = 120_000;

    private final Map<String, Decision> reliefsByUid = new HashMap<>();
    private long lastKillMillis = Long.MIN_VALUE / 2;
    private long offset;

    /** Takes each sample with its decisions. */
    List<Logged<Outcome>> add(Logged<Sample> sample, List<Decision> decisions) {
        for (Decision decision : decisions) {
            if (decision.kind() == Kind.OOM_KILL) {
                lastKillMillis = sample.timeMillis();
            } else if (decision.kind() == Kind.RELIEVED) {
                decision.causes().forEach(cause -> reliefsByUid.put(cause.pod().uid(), decision));
            }
        }
        reliefsByUid
                .values()
                .removeIf(relief -> sample.timeMillis() - relief.origin().timeMillis() > PATIENCE_MILLIS
                        || sample.timeMillis() - lastKillMillis <= KILL_EXPLAINS_MILLIS);
        List<Logged<Outcome>> fates = new ArrayList<>();
        for (PodSample pod : Objects.requireNonNullElse(sample.value().pods(), List.<PodSample>of())) {
            Decision relief = pod.usage() == null && pod.facts().deletionGraceSeconds() == null
                    ? reliefsByUid.remove(pod.facts().uid())
                    : null;
            if (relief != null) {
                fates.add(new Logged<>(0, offset++, sample.timeMillis(), fate(relief, pod)));
            }
        }
        return fates;
    }

    private static Outcome fate(Decision relief, PodSample pod) {
        boolean byKubelet = relief.numaNode() == null;
        return new Outcome(
                relief.id(),
                relief.episodeId(),
                relief.node(),
                relief.numaNode(),
                byKubelet ? Result.EVICTED_BY_KUBELET : Result.EXITED,
                true,
                pod.facts().ref(),
                null,
                false,
                false,
                0,
                null,
                "inferred: its cgroup went" + (byKubelet ? " while the machine was short" : ""),
                null,
                null,
                null);
    }
}
