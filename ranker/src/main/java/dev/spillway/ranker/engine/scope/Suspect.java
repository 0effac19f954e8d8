package dev.spillway.ranker.engine.scope;

import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.Sample;
import dev.spillway.model.Units;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** A pod with the case against it. */
public record Suspect(ScopedPod pod, long owedBytes, boolean overOwed, Blame blame) {
    /** Worth a word when this part of what it holds is inferred. */
    private static final int NOTABLE_PART = 10;

    private record Placed(Suspect suspect, int group, Ranking.Place place) {}

    /** Every pod, in eviction order: causes, then those over what they are owed, and within each the policy's chain. */
    static List<Suspect> ranked(Scope scope, BlameRules rules) {
        Map<String, Blame> blameByUid = new Culprits(scope).blame(rules);
        Map<String, Long> blameByWorkload = new HashMap<>();
        long machineBytes = scope.machineBytes();
        List<Suspect> suspects = new ArrayList<>();
        for (ScopedPod pod : scope.pods()) {
            Blame blame = blameByUid.getOrDefault(pod.facts().uid(), Blame.NONE);
            long blameBytes = blame.bytes();
            long owedBytes = owedBytes(pod, scope, rules, machineBytes);
            suspects.add(new Suspect(
                    pod, owedBytes, blameBytes > 0 || pod.heldBytes() - owedBytes >= scope.minimumBytes(), blame));
            if (blameBytes > 0) {
                blameByWorkload.merge(Growers.workload(pod), blameBytes, Long::sum);
            }
        }
        Function<Ranking.Entry, Ranking.Place> placing =
                Ranking.placing(scope.policy().victims().ranking());
        List<Placed> placed = new ArrayList<>(suspects.size());
        for (Suspect suspect : suspects) {
            Ranking.Entry entry = new Ranking.Entry(
                    suspect.pod.sample(),
                    scope.numaNode(),
                    suspect.isCause() ? blameByWorkload.getOrDefault(Growers.workload(suspect.pod), 0L) : 0,
                    suspect.blameBytes(),
                    suspect.pod.heldBytes() - suspect.owedBytes);
            placed.add(new Placed(suspect, suspect.group(), placing.apply(entry)));
        }
        placed.sort(
                (one, other) -> one.group != other.group ? one.group - other.group : one.place.compareTo(other.place));
        return placed.stream().map(Placed::suspect).toList();
    }

    /** Being a cause outweighs being over what it is owed, which outweighs not asking to stay. */
    private int group() {
        return (isCause() ? 0 : 4) + (overOwed ? 0 : 2) + (Ranking.prefersToStay(pod.sample()) ? 1 : 0);
    }

    /** For a pod that was found to be the cause earlier, and has only been stopped by the shortage itself. */
    public Suspect stillTheCause() {
        boolean here = pod.heldBytes() >= pod.pastRequestBytes() / Sample.MAX_NUMA_NODES;
        boolean seenNow = isCause() && (!blame.isCircumstantial() || blame.ground() == Blame.Ground.LEAKING);
        return seenNow || pod.pastRequestBytes() <= 0 || !here
                ? this
                : new Suspect(pod, owedBytes, true, Blame.of(Blame.Ground.EARLIER, pod, pod.excessBytes()));
    }

    /** For a pod whose growth is slight beside that of the real cause. */
    public Suspect excused(Scope scope) {
        return new Suspect(pod, owedBytes, pod.heldBytes() - owedBytes >= scope.minimumBytes(), Blame.NONE);
    }

    public long blameBytes() {
        return blame.bytes();
    }

    /** A bound pod is owed all of its request that it does not hold elsewhere; an unbound pod, this node's share of it. */
    private static long owedBytes(ScopedPod pod, Scope scope, BlameRules rules, long machineBytes) {
        long requestBytes = pod.facts().requests().memoryBytes();
        if (!scope.isNumaNode()) {
            return requestBytes;
        }
        long shareBytes = (long) ((double) requestBytes * scope.usableBytes() / machineBytes);
        if (!pod.tied() || (pod.sample().binding() != Binding.MEMORY && !rules.cpuBindingCounts())) {
            return shareBytes;
        }
        long elsewhereBytes = pod.sample().numa().stream()
                .filter(node -> !Objects.equals(node.id(), scope.numaNode()))
                .mapToLong(PodNuma::heldBytes)
                .sum();
        return Math.max(0, requestBytes - elsewhereBytes);
    }

    public boolean isCause() {
        return blame.ground() != Blame.Ground.NONE;
    }

    public PodFacts facts() {
        return pod.facts();
    }

    public long reliefBytes(double horizonSeconds) {
        return Math.max(1, pod.heldBytes() + pod.projectedBytes(horizonSeconds));
    }

    public String holding() {
        return "holds " + Units.bytes((double) pod.heldBytes()) + " here and is owed "
                + Units.bytes((double) owedBytes)
                + (pod.inferredBytes() > pod.heldBytes() / NOTABLE_PART
                        ? "; " + Units.bytes((double) pod.inferredBytes())
                                + " of that is socket or kernel memory, whose NUMA node is inferred from its binding and the node's fall"
                        : "");
    }

    public Candidate candidate(double horizonSeconds, boolean shortenGrace) {
        return new Candidate(
                facts().ref(),
                isCause(),
                shortenGrace,
                pod.heldBytes(),
                reliefBytes(horizonSeconds),
                owedBytes,
                (long) pod.growthBytesPerSecond(),
                pod.sample().binding(),
                shortenGrace ? "is terminating, but would not be gone in time" : why());
    }

    public String why() {
        String held = holding();
        String past = " past its request; it " + held;
        return switch (blame.ground()) {
            case NONE -> held + (overOwed || pod.pastRequestBytes() > 0 ? "" : "; it goes only as a last resort");
            case GROWING -> "grows " + Units.bytes(pod.growthBytesPerSecond()) + "/s" + past;
            case LEAKING -> "leaks " + Units.bytes((double) pod.leakBytesPerHour()) + " an hour" + past;
            case STEP, REGROWTH ->
                "grew " + Units.bytes((double) pod.demand().regainedBytes()) + " within a minute" + past;
            case ROSE_IN_AN_HOUR -> "grew " + Units.bytes((double) blameBytes()) + " within an hour" + past;
            case ROSE_IN_SIX_HOURS -> "grew " + Units.bytes((double) blameBytes()) + " within six hours" + past;
            case EARLIER -> "grew, earlier in this shortage," + past;
        };
    }
}
