package dev.spillway.actuator;

import dev.spillway.actuator.eviction.ActuatorContext;
import dev.spillway.actuator.eviction.DecisionExecutor;
import dev.spillway.actuator.eviction.MemoryCluster;
import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.actuator.eviction.Notice;
import dev.spillway.actuator.guard.Claim;
import dev.spillway.actuator.kube.Events;
import dev.spillway.actuator.kube.EvictionApi;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.MemorySource;
import dev.spillway.model.Origin;
import dev.spillway.model.Outcome;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodState;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.List;

/**
 * Walks a made-up decision on a cluster and a journal that exist only here, so nothing is sent or recorded. Evictions are
 * rare, and without this the first would wait seconds for classes to load.
 */
final class Rehearsal extends MemoryJournal {
    /** Enough for the JVM to compile the path, and the method handles on it, which take 127 calls. */
    private static final int ROUNDS = 130;

    /** With the parts that an API server adds, since each has its own code in the client. */
    private static final String POD = """
        {"apiVersion": "v1", "kind": "Pod",
         "metadata": {"namespace": "rehearsal", "name": "pod", "uid": "uid", "labels": {"app": "a"}, "annotations": {"a": "b"},
           "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "a", "uid": "a", "controller": true}],
           "managedFields": [{"manager": "a", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:containers": {}}}}]},
         "spec": {"nodeName": "node", "priority": 0, "terminationGracePeriodSeconds": 30, "securityContext": {},
           "tolerations": [{"key": "a", "operator": "Exists", "tolerationSeconds": 300}],
           "volumes": [{"name": "a", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}}],
           "containers": [{"name": "main", "resources": {"requests": {"memory": "1Gi", "cpu": "100m"}},
             "env": [{"name": "A", "value": "b"}], "volumeMounts": [{"name": "a", "mountPath": "/a"}]}]},
         "status": {"phase": "Running", "qosClass": "Burstable", "startTime": "1970-01-01T00:00:00Z",
           "conditions": [{"type": "Ready", "status": "True"}],
           "containerStatuses": [{"name": "main", "ready": true, "state": {"running": {}}}]}}
        """;

    private static final String LEASE = """
            {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "node"}, "spec": {"holderIdentity": "a"}}
            """;

    private final Codec<Outcome> codec = new Codec<>(RecordType.OUTCOME, "rehearsal", null);

    private Rehearsal() {
        super(0);
    }

    /** Returns the last round's claims. */
    static List<Claim> run(KubernetesSerialization serialization) {
        PolicySet policy = PolicyFiles.load("default");
        Codec<Decision> decisions = new Codec<>(RecordType.DECISION, "rehearsal", null);
        Rehearsal journal = new Rehearsal();
        for (int round = 0; round < ROUNDS; round++) {
            Pod pod = serialization.unmarshal(POD, Pod.class);
            PodRef ref = Facts.of(pod).ref();
            serialization.unmarshal(LEASE, Lease.class);
            journal.clear();
            DecisionExecutor.execute(
                            new ActuatorContext(
                                    new MemoryCluster(List.of(pod)), journal, new Fleet(), () -> policy, true),
                            decisions.decode(decisions.encode(decision(ref))))
                    .block();
            serialization.asJson(EvictionApi.request(ref, 1, "rehearsal"));
            Events.of(new Notice(Notice.Reason.EVICTED, "rehearsal", "node", ref, false, ""), Instant.EPOCH)
                    .forEach(serialization::clone);
        }
        return journal.ledger().claims();
    }

    /** With the parts that a ranker gives it when remedies are off, since the code that reads a part is made on first use. */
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
                List.of(new Reading("headroom", 0, 1L, Unit.BYTES)),
                1,
                1,
                null,
                List.of(new Candidate(pod, true, false, 1, 1, 0, 0, Binding.MEMORY, "")),
                List.of(new PassedOver(pod, PassReason.NOT_THE_CAUSE, "")),
                List.of(),
                new Episode("rehearsal", 0, 1, 0, 0L, false, List.of(pod.uid()), List.of(), List.of(pod.uid()), null),
                null,
                false,
                List.of(),
                List.of(new Cause(pod, 1, 1, new MemorySource("main", MemoryKind.ANONYMOUS), PodState.RUNNING)),
                null,
                null);
    }

    @Override
    public Logged<Outcome> append(Outcome outcome) {
        return super.append(codec.decode(codec.encode(outcome)));
    }
}
