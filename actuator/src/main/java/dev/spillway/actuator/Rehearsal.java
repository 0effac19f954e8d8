package dev.spillway.actuator;

import dev.spillway.actuator.guard.Claim;
import dev.spillway.actuator.guard.Ledger;
import dev.spillway.actuator.kube.EvictionApi;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Rule;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Walks a made-up decision on a cluster and a journal that exist only here, so nothing is sent or recorded. Evictions are
 * rare, and without this the first would wait seconds for classes to load.
 */
final class Rehearsal implements Journal {
    /** Enough for the JVM to compile the path. */
    private static final int ROUNDS = 250;

    private final Codec<Outcome> codec = new Codec<>(RecordType.OUTCOME, "rehearsal", null);
    private Ledger ledger = new Ledger();
    private long nextOffset;

    private Rehearsal() {}

    /** Returns the last round's claims. */
    static List<Claim> run(KubernetesSerialization serialization) {
        PolicySet policy = PolicyFiles.load("default");
        Codec<Decision> decisions = new Codec<>(RecordType.DECISION, "rehearsal", null);
        String json = serialization.asJson(pod());
        Rehearsal journal = new Rehearsal();
        for (int round = 0; round < ROUNDS; round++) {
            Pod pod = serialization.unmarshal(json, Pod.class);
            PodRef ref = Facts.of(pod).ref();
            journal.ledger = new Ledger();
            new Walk(
                            new Workbench(new MemoryCluster(List.of(pod)), journal, new Fleet(), () -> policy, true),
                            decisions.decode(decisions.encode(decision(ref))))
                    .run();
            serialization.asJson(EvictionApi.request(ref, 1, "rehearsal"));
        }
        return journal.ledger.claims();
    }

    private static Pod pod() {
        return new PodBuilder()
                .withNewMetadata()
                .withNamespace("rehearsal")
                .withName("pod")
                .withUid("uid")
                .endMetadata()
                .withNewSpec()
                .withNodeName("node")
                .addNewContainer()
                .withName("main")
                .withNewResources()
                .addToRequests("memory", new Quantity("1Gi"))
                .endResources()
                .endContainer()
                .endSpec()
                .withNewStatus()
                .withStartTime(Instant.EPOCH.toString())
                .endStatus()
                .build();
    }

    private static Decision decision(PodRef pod) {
        return new Decision(
                "rehearsal",
                Kind.EVICT,
                "node",
                0,
                Rule.RUNNING_OUT,
                "",
                new Origin(0, 0, 0, null, 0, 0, ""),
                1,
                false,
                List.of(),
                1,
                1,
                null,
                List.of(new Candidate(pod, true, false, 1, 1, 0, 0, Binding.MEMORY, "")),
                List.of(),
                List.of(),
                null,
                null);
    }

    @Override
    public Logged<Outcome> append(Outcome outcome) {
        Logged<Outcome> record = new Logged<>(0, nextOffset++, 0, codec.decode(codec.encode(outcome)));
        ledger.add(record);
        return record;
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public long nowMillis() {
        return 0;
    }

    @Override
    public void sleep(Duration time) {
        throw new IllegalStateException("a cluster in memory is never away");
    }
}
