package dev.spillway.ranker.engine;

import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodNuma;
import dev.spillway.model.Rule;
import dev.spillway.model.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * A resident with the case against it.
 *
 * @param blameBytes above zero for a cause
 */
record Suspect(Resident resident, long owedBytes, boolean overOwed, long blameBytes) {
    /** A pod with less than this share of all pods' growth is not what makes headroom fall. */
    private static final double CAUSE_SHARE = 0.2;

    /** A steady leak is blamed for this many hours of it, so that it outweighs a pod that merely started last. */
    private static final int LEAK_HOURS = 12;

    /** Every resident, in eviction order: those over what they are owed, a cause before the others, then the policy's chain. */
    static List<Suspect> ranked(Scope scope, Rule rule) {
        List<Resident> residents = scope.residents();
        double leastGrowth = Math.max(
                (double) scope.bytes(scope.policy().need().growthPerSecond()),
                CAUSE_SHARE
                        * residents.stream()
                                .mapToDouble(Resident::growthBytesPerSecond)
                                .sum());
        boolean anyGrower = residents.stream().anyMatch(resident -> growthBlameBytes(resident, leastGrowth) > 0);
        long minimumBytes = Math.max(1, scope.bytes(scope.policy().victims().minimumSize()));
        long machineBytes = scope.machineBytes();
        List<Suspect> suspects = new ArrayList<>();
        for (Resident resident : residents) {
            long blameBytes = growthBlameBytes(resident, leastGrowth);
            // Thrashing and a full node outlast the growth that brought them about.
            if (!anyGrower && rule != Rule.RUNNING_OUT && resident.gainedBytes() >= scope.marginBytes()) {
                blameBytes = Math.min(resident.pastRequestBytes(), resident.gainedBytes());
            }
            blameBytes = resident.pastRequestBytes() < minimumBytes ? 0 : blameBytes;
            long owedBytes = owedBytes(resident, scope, rule, machineBytes);
            suspects.add(new Suspect(
                    resident,
                    owedBytes,
                    blameBytes > 0 || resident.heldBytes() - owedBytes >= minimumBytes,
                    blameBytes));
        }
        Comparator<Ranking.Entry> chain = Ranking.of(scope.policy().victims().ranking());
        suspects.sort((one, other) -> {
            int byGroup = Integer.compare(one.group(), other.group());
            return byGroup != 0 ? byGroup : chain.compare(one.entry(scope), other.entry(scope));
        });
        return suspects;
    }

    /** Being within what it is owed outweighs asking to stay, which outweighs not being a cause. */
    private int group() {
        return (overOwed ? 0 : 4) + (Ranking.prefersToStay(resident.pod()) ? 2 : 0) + (isCause() ? 0 : 1);
    }

    private Ranking.Entry entry(Scope scope) {
        return new Ranking.Entry(resident.pod(), scope.numaNode(), blameBytes, resident.heldBytes() - owedBytes);
    }

    private static long growthBlameBytes(Resident resident, double leastGrowth) {
        long recentBytes = resident.growthBytesPerSecond() >= leastGrowth ? Math.max(resident.gainedBytes(), 0) : 0;
        return Math.min(resident.pastRequestBytes(), Math.max(recentBytes, LEAK_HOURS * resident.leakBytesPerHour()));
    }

    /** A bound pod is owed all of its request that it does not hold elsewhere; an unbound pod, this node's share of it. */
    private static long owedBytes(Resident resident, Scope scope, Rule rule, long machineBytes) {
        long requestBytes = resident.facts().requests().memoryBytes();
        if (scope.isMachine()) {
            return requestBytes;
        }
        long shareBytes = (long) ((double) requestBytes * scope.usableBytes() / machineBytes);
        if (!resident.tied() || (resident.pod().binding() != Binding.MEMORY && rule != Rule.THRASHING)) {
            return shareBytes;
        }
        long elsewhereBytes = resident.pod().numa().stream()
                .filter(node -> !Objects.equals(node.id(), scope.numaNode()))
                .mapToLong(PodNuma::heldBytes)
                .sum();
        return Math.max(0, requestBytes - elsewhereBytes);
    }

    boolean isCause() {
        return blameBytes > 0;
    }

    PodFacts facts() {
        return resident.facts();
    }

    long reliefBytes(double horizonSeconds) {
        return Math.max(1, resident.heldBytes() + resident.projectedBytes(horizonSeconds));
    }

    String holding() {
        return "holds " + Units.bytes((double) resident.heldBytes()) + " here and is owed "
                + Units.bytes((double) owedBytes);
    }

    Candidate candidate(double horizonSeconds, boolean shortenGrace) {
        return new Candidate(
                facts().ref(),
                isCause(),
                shortenGrace,
                resident.heldBytes(),
                reliefBytes(horizonSeconds),
                owedBytes,
                (long) resident.growthBytesPerSecond(),
                resident.pod().binding(),
                shortenGrace ? "is terminating, but would not be gone in time" : why());
    }

    private String why() {
        if (!isCause()) {
            return holding() + (overOwed ? "" : "; it goes only as a last resort");
        }
        String growth;
        if (resident.leakBytesPerHour() > 0) {
            growth = "leaks " + Units.bytes((double) resident.leakBytesPerHour()) + " an hour";
        } else if (resident.growthBytesPerSecond() > 0) {
            growth = "grows " + Units.bytes(resident.growthBytesPerSecond()) + "/s";
        } else {
            growth = "grew " + Units.bytes((double) resident.gainedBytes()) + " within a minute";
        }
        return growth + " past its request; it " + holding();
    }
}
