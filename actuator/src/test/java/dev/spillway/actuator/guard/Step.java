package dev.spillway.actuator.guard;

import static dev.spillway.model.Units.GIB;

import dev.spillway.actuator.eviction.Journal;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;

/** Builds records of the outcomes topic. It starts as an enforced intent for one GiB on NUMA node 0 of "node". */
public final class Step {
    private final PodRef pod;
    private String decisionId = "earlier";
    private String episodeId = "earlier";
    private String node = "node";
    private Integer numaNode = 0;
    private long reliefBytes = GIB;
    private boolean dryRun;
    private boolean shortenGrace;
    private boolean last;

    private Step(PodRef pod) {
        this.pod = pod;
    }

    public static Step of(PodRef pod) {
        return new Step(pod);
    }

    /** A pod in "apps" that is a workload of its own. */
    public static PodRef ref(String name) {
        return new PodRef(name, "apps", name, "Pod/" + name);
    }

    public Step decision(String id) {
        decisionId = id;
        return this;
    }

    public Step episode(String id) {
        episodeId = id;
        return this;
    }

    public Step on(String name) {
        node = name;
        return this;
    }

    public Step numaNode(Integer id) {
        numaNode = id;
        return this;
    }

    public Step relieves(long bytes) {
        reliefBytes = bytes;
        return this;
    }

    public Step dryRun(boolean value) {
        dryRun = value;
        return this;
    }

    public Step shorteningGrace() {
        shortenGrace = true;
        return this;
    }

    public Step last() {
        last = true;
        return this;
    }

    public Outcome outcome(Result result, Long intentOffset) {
        return new Outcome(
                decisionId,
                episodeId,
                node,
                numaNode,
                result,
                dryRun,
                pod,
                intentOffset,
                last,
                shortenGrace,
                reliefBytes,
                30L,
                "",
                null,
                null,
                null);
    }

    /** Appends the intent alone, and returns its offset. */
    public long intend(Journal journal) {
        return journal.append(outcome(Result.INTENT, null)).offset();
    }

    /** Appends the intent and its acceptance. */
    public void evict(Journal journal) {
        journal.append(outcome(Result.EVICTED, intend(journal)));
    }
}
