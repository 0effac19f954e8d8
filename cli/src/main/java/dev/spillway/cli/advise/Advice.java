package dev.spillway.cli.advise;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;

import dev.spillway.model.MemorySource;
import dev.spillway.model.QosClass;
import dev.spillway.model.Requests;
import dev.spillway.model.Units;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What one workload should change.
 *
 * @param peakBytes the most that one of its pods held or had swapped out. Page cache is left out
 * @param seenSeconds the longest that one of its pods was seen
 * @param suggestedRequestBytes for each pod, with its overhead, as {@code requestBytes} is; null where no request would do
 * @param newQosClass the class that the suggestion would move it to; null if it stays in its own
 * @param littleData true when it was seen for too short a time to know a daily cycle
 * @param patch a strategic merge patch for the workload
 * @param command applies that patch, where a running workload of its kind takes one
 */
record Advice(
        String namespace,
        String kind,
        String name,
        Change change,
        int pods,
        long requestBytes,
        long peakBytes,
        long seenSeconds,
        @Nullable Long suggestedRequestBytes,
        @Nullable QosClass newQosClass,
        boolean littleData,
        @Nullable MemorySource grew,
        String advice,
        @Nullable JsonNode patch,
        @Nullable String command) {
    /** Most of a day, so that the last 24 hours are enough. */
    static final Duration ENOUGH = Duration.ofHours(20);

    /** In less time than this, nearly every program is still warming up. */
    private static final Duration LEAST = Duration.ofSeconds(45);

    private static final double MARGIN = 1.1;
    static final long STEP_BYTES = 8 * MIB;

    /** A request is too high when it is this many times all that a pod uses, cache included. */
    private static final int WASTEFUL_TIMES = 2;

    /** The gravest first. */
    enum Change {
        MEND_LEAK,
        RAISE_REQUEST,
        WATCH,
        LOWER_REQUEST,
        TOO_LITTLE_DATA
    }

    static Optional<Advice> of(WorkloadUse use) {
        Shape shape = use.shape();
        long requestBytes = requestBytes(use.facts().requests());
        boolean past = use.peakBytes() - requestBytes >= STEP_BYTES;
        if (past && use.longestSeenMillis() < LEAST.toMillis() && !use.risesSteadily() && !use.wasKilled()) {
            return Optional.of(without(
                    use,
                    Change.TOO_LITTLE_DATA,
                    "It was seen for " + Units.seconds(Math.floor(use.longestSeenMillis() / 1e3))
                            + ", which is too little to advise on."));
        }
        if (shape == Shape.LEAK && (past || use.risesSteadily())) {
            return Optional.of(without(
                    use,
                    Change.MEND_LEAK,
                    "It never levelled off, and no request mends that. Mend the leak, or set a limit so that it restarts alone."
                            + (hasLittleData(use) && !use.risesSteadily() && !use.wasKilled()
                                    ? " A warm-up that has not ended looks the same."
                                    : "")));
        }
        if (past) {
            return Optional.of(
                    shape == Shape.PLATEAU
                            ? raise(use)
                            : without(
                                    use,
                                    Change.WATCH,
                                    "It is past its request, but was killed, or short of room or time, before it could show a leak or a plateau."));
        }
        if (use.wasKilled()) {
            return Optional.of(
                    without(
                            use,
                            Change.WATCH,
                            "It was OOM-killed, though never seen past its request. A spike between samples needs a limit, or a higher one."));
        }
        // With a request under its limit, a Guaranteed pod would lose its class, and any CPUs and NUMA node of its own.
        boolean wasteful = shape == Shape.PLATEAU
                && use.facts().qosClass() != QosClass.GUARANTEED
                && !hasLittleData(use)
                && requestBytes > WASTEFUL_TIMES * withMargin(use.peakUsageBytes());
        return wasteful ? Optional.of(lower(use)) : Optional.empty();
    }

    private static Advice raise(WorkloadUse use) {
        String past = use.containers().stream()
                .filter(container -> use.peakBytes(container) > container.requestBytes())
                .map(container -> " Its container " + container.name() + " requests "
                        + Units.bytes((double) container.requestBytes()) + " and holds up to "
                        + Units.bytes((double) use.peakBytes(container)) + ".")
                .collect(Collectors.joining());
        return suggest(use, Change.RAISE_REQUEST, use.peakBytes(), "It levels off past its request." + past);
    }

    private static Advice lower(WorkloadUse use) {
        return suggest(
                use,
                Change.LOWER_REQUEST,
                use.peakUsageBytes(),
                "It uses at most " + Units.bytes((double) use.peakUsageBytes()) + ", cache included.");
    }

    private static Advice suggest(WorkloadUse use, Change change, long neededBytes, String text) {
        Edits.Answer answer = Edits.toReach(use, neededBytes, withMargin(neededBytes));
        if (!(answer instanceof Edits.Found found)) {
            return with(use, change, withMargin(neededBytes), null, null, text + " " + ((Edits.None) answer).why());
        }
        Edit edit = found.edit();
        JsonNode patch =
                Patches.of(use.workload(), requireNonNull(use.facts().spec()).builtInOwner(), edit);
        String setting = (edit.container() == null
                        ? "the pod-level request"
                        : "the request of the container " + edit.container())
                + " to " + Units.bytes((double) edit.bytes());
        return with(
                use,
                change,
                edit.podBytes(),
                edit.newQosClass(),
                patch,
                text + " Set " + setting
                        + (edit.container() != null && use.containers().size() > 1
                                ? ", which makes the pod's sum right."
                                : ".")
                        + (edit.newQosClass() == null
                                ? ""
                                : " That changes its QoS class from "
                                        + name(use.facts().qosClass()) + " to " + name(edit.newQosClass()) + ".")
                        + (patch == null
                                ? " Spillway does not know where this "
                                        + use.workload().kind() + " or its owner keeps that."
                                : ""));
    }

    private static String name(QosClass qosClass) {
        return switch (qosClass) {
            case BEST_EFFORT -> "BestEffort";
            case BURSTABLE -> "Burstable";
            case GUARANTEED -> "Guaranteed";
        };
    }

    private static Advice without(WorkloadUse use, Change change, String text) {
        return with(use, change, null, null, null, text);
    }

    private static Advice with(
            WorkloadUse use,
            Change change,
            @Nullable Long suggestedBytes,
            @Nullable QosClass newQosClass,
            @Nullable JsonNode patch,
            String text) {
        Workload workload = use.workload();
        return new Advice(
                workload.namespace(),
                workload.kind(),
                workload.name(),
                change,
                use.pods(),
                requestBytes(use.facts().requests()),
                use.peakBytes(),
                use.longestSeenMillis() / 1000,
                suggestedBytes,
                newQosClass,
                hasLittleData(use),
                change == Change.TOO_LITTLE_DATA ? null : use.grew(),
                text,
                patch,
                patch == null ? null : Patches.command(workload, patch));
    }

    private static boolean hasLittleData(WorkloadUse use) {
        return use.longestSeenMillis() < ENOUGH.toMillis();
    }

    private static long requestBytes(Requests requests) {
        return requests.memoryBytes() + requests.reclaimedMemoryBytes();
    }

    static long withMargin(long bytes) {
        return STEP_BYTES * (long) Math.ceil(MARGIN * (double) bytes / (double) STEP_BYTES);
    }
}
