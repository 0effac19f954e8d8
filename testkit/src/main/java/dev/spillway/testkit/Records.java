package dev.spillway.testkit;

import static dev.spillway.model.Units.GIB;

import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Origin;
import dev.spillway.model.PodRef;
import dev.spillway.model.Reading;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Builds and alters records for tests. */
public final class Records {
    private Records() {}

    /** A copy of a record, changed through its JSON form. */
    public static <T> T edited(T record, Class<T> type, Consumer<ObjectNode> change) {
        ObjectNode tree = JsonMapper.shared().valueToTree(record);
        change.accept(tree);
        return JsonMapper.shared().treeToValue(tree, type);
    }

    /** A candidate that relieves one GiB. */
    public static Candidate candidate(PodRef pod, boolean cause) {
        return new Candidate(pod, cause, false, GIB, GIB, 0, 0, Binding.NONE, "holds 1 GiB");
    }

    /** An EVICT for one GiB on NUMA node 0 that stands for 30 s, in an episode of its own. */
    public static Decision evict(String id, String node, long timeMillis, Candidate... candidates) {
        return new Decision(
                id,
                Kind.EVICT,
                node,
                0,
                Rule.RUNNING_OUT,
                "NUMA node 0 is running out.",
                new Origin(0, 0, timeMillis, "boot", 1_000, 1, "hash"),
                timeMillis + 30_000,
                false,
                List.of(new Reading("headroom", GIB, 2 * GIB, Unit.BYTES)),
                GIB,
                3,
                null,
                List.of(candidates),
                List.of(),
                List.of(),
                new Episode(id, 1_000, 1, 0, 1_000L, false, List.of(), List.of(), List.of(), null),
                null,
                false,
                List.of(),
                List.of(),
                null,
                null);
    }

    /** The decision that orders or releases that remedy, of a pod on NUMA node 0. It stands for 30 s. */
    public static Decision remedy(
            String id, String node, long timeMillis, PodRef pod, RemedyKind kind, long bytes, boolean released) {
        Remedy remedy = new Remedy(
                pod,
                kind,
                0,
                false,
                Rule.RUNNING_OUT,
                bytes,
                kind == RemedyKind.MOVE ? List.of(1) : List.of(),
                1_000,
                1_000,
                null,
                released,
                false);
        return new Decision(
                id,
                remedy.orderedBy(),
                node,
                0,
                Rule.RUNNING_OUT,
                "NUMA node 0 is running out.",
                new Origin(0, 0, timeMillis, "boot", 1_000, 2, "hash"),
                timeMillis + 30_000,
                false,
                List.of(),
                0,
                0,
                null,
                List.of(candidate(pod, true)),
                List.of(),
                List.of(),
                null,
                null,
                false,
                List.of(remedy),
                List.of(),
                null,
                null);
    }
}
