package dev.spillway.cli.advise;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.MemorySource;
import dev.spillway.model.PodFacts;
import dev.spillway.model.QosClass;
import dev.spillway.model.Requests;
import dev.spillway.model.Units;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What one workload should change.
 *
 * @param peakBytes the most that one of its pods held or had swapped out. Page cache is left out
 * @param seenSeconds the longest that one of its pods was seen
 * @param suggestedRequestBytes for each pod; null where no request would do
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
        boolean littleData,
        @Nullable MemorySource grew,
        String advice,
        @Nullable JsonNode patch,
        @Nullable String command) {
    /** Most of a day, so that the last 24 hours are enough. */
    static final Duration ENOUGH = Duration.ofHours(20);

    private static final double MARGIN = 1.1;
    private static final long STEP_BYTES = 8 * MIB;

    /** A request is too high when it is this many times all that a pod uses, cache included. */
    private static final int WASTEFUL_TIMES = 2;

    /** The gravest first. */
    enum Change {
        MEND_LEAK,
        RAISE_REQUEST,
        WATCH,
        LOWER_REQUEST
    }

    static Optional<Advice> of(WorkloadUse use) {
        Shape shape = use.shape();
        long requestBytes = requestBytes(use.facts().requests());
        boolean past = use.peakBytes() - requestBytes >= STEP_BYTES;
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
        Map<ContainerUsage, Long> changed = new LinkedHashMap<>();
        for (ContainerUsage container : use.containers()) {
            if (use.peakBytes(container) > container.requestBytes()) {
                changed.put(
                        container,
                        Math.min(
                                withMargin(use.peakBytes(container)),
                                requireNonNullElse(container.limitBytes(), Long.MAX_VALUE)));
            }
        }
        long sumBytes = use.facts().requests().overheadMemoryBytes()
                + use.containers().stream()
                        .mapToLong(container -> changed.getOrDefault(container, container.requestBytes()))
                        .sum();
        return with(
                use,
                Change.RAISE_REQUEST,
                changed.isEmpty() ? withMargin(use.peakBytes()) : sumBytes,
                changed,
                "It levels off past its request."
                        + (use.containers().size() > 1
                                ? " If a webhook adds one of its containers, set that one's request there instead."
                                : ""));
    }

    /** Cache is not known by container, so only a pod's only container gets a patch. */
    private static Advice lower(WorkloadUse use) {
        long bytes = withMargin(use.peakUsageBytes());
        return with(
                use,
                Change.LOWER_REQUEST,
                bytes,
                use.containers().size() == 1 ? Map.of(use.containers().get(0), bytes) : Map.of(),
                "It uses at most " + Units.bytes((double) use.peakUsageBytes()) + ", cache included.");
    }

    private static Advice without(WorkloadUse use, Change change, String text) {
        return with(use, change, null, Map.of(), text);
    }

    /** A patch of native requests would change the class of a pod that asks for reclaimed memory. */
    private static Advice with(
            WorkloadUse use,
            Change change,
            @Nullable Long suggestedBytes,
            Map<ContainerUsage, Long> changed,
            String text) {
        PodFacts facts = use.facts();
        String kind = requireNonNullElse(facts.ownerKind(), "Pod");
        String name = requireNonNullElse(facts.ownerName(), facts.name());
        JsonNode patch =
                changed.isEmpty() || facts.requests().reclaimedMemoryBytes() > 0 ? null : Patches.of(kind, changed);
        return new Advice(
                facts.namespace(),
                kind,
                name,
                change,
                use.pods(),
                requestBytes(facts.requests()),
                use.peakBytes(),
                use.longestSeenMillis() / 1000,
                suggestedBytes,
                hasLittleData(use),
                use.grew(),
                text,
                patch,
                patch == null ? null : Patches.command(facts.namespace(), kind, name, patch));
    }

    private static boolean hasLittleData(WorkloadUse use) {
        return use.longestSeenMillis() < ENOUGH.toMillis();
    }

    private static long requestBytes(Requests requests) {
        return requests.memoryBytes() + requests.reclaimedMemoryBytes();
    }

    private static long withMargin(long bytes) {
        return STEP_BYTES * (long) Math.ceil(MARGIN * (double) bytes / (double) STEP_BYTES);
    }
}
