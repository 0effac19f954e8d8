package dev.spillway.ranker;

import static dev.spillway.model.Units.GIB;

import dev.spillway.model.Binding;
import dev.spillway.model.Decision;
import dev.spillway.model.Growth;
import dev.spillway.model.Logged;
import dev.spillway.model.MachineReading;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.QosClass;
import dev.spillway.model.QosLevel;
import dev.spillway.model.Requests;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Judges a made-up leak and encodes its decisions, which go nowhere. Shortages are rare, and without this the first
 * would be ranked by code that has never run.
 */
final class Rehearsal {
    /** Enough for the JVM to compile the ranking. */
    private static final int ROUNDS = 10;

    private static final int PODS = 50;
    private static final int SECONDS = 12;
    private static final long TOTAL_BYTES = 100 * GIB;

    private Rehearsal() {}

    /** Returns the last round's decisions. */
    static List<Decision> run() {
        PolicySet policy = PolicyFiles.load("default");
        Codec<Decision> codec = new Codec<>(RecordType.DECISION, "rehearsal", null);
        List<Decision> decisions = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            decisions.clear();
            NodeState state = NodeState.EMPTY;
            for (int second = 0; second < SECONDS; second++) {
                Engine.Step step = Engine.step(policy, state, new Logged<>(0, second, second * 1000L, sample(second)));
                step.decisions().forEach(codec::encode);
                decisions.addAll(step.decisions());
                state = step.state();
            }
        }
        return decisions;
    }

    /** The first pod takes a GiB a second. */
    private static Sample sample(int second) {
        long freeBytes = (SECONDS + 5 - second) * GIB;
        List<PodSample> pods = IntStream.range(0, PODS)
                .mapToObj(i -> pod("pod-" + i, (i == 0 ? 30 + second : 1) * GIB))
                .toList();
        return new Sample(
                "node",
                "boot",
                second * 1000L,
                0,
                4096,
                new MachineReading(TOTAL_BYTES, freeBytes, null, null, null, null, null, null, null, 0L, null, null),
                List.of(new NumaReading(
                        0, false, TOTAL_BYTES, freeBytes, 0, 0L, 0L, null, null, 0L, 0L, 0L, 0L, 0L, 0L)),
                pods,
                NodeFacts.NONE);
    }

    private static PodSample pod(String name, long heldBytes) {
        return new PodSample(
                new PodFacts(
                        name,
                        "rehearsal",
                        name,
                        "Deployment",
                        name,
                        0,
                        QosClass.BURSTABLE,
                        QosLevel.SHARED,
                        new Requests(GIB, 0, 0, 0, 0, 0, 0, true),
                        30,
                        null,
                        false,
                        Map.of(),
                        Map.of()),
                Binding.MEMORY,
                List.of(0),
                null,
                new PodUsage(heldBytes, null, heldBytes, heldBytes, 0L, 0L, 0L, 0L, 0L, 0L),
                List.of(new PodNuma(0, heldBytes, heldBytes, 0, 0L)),
                Growth.UNKNOWN);
    }
}
