package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Candidate;
import dev.spillway.model.MachineReading;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.model.QosLevel;
import dev.spillway.model.Reading;
import dev.spillway.model.Requests;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.KatalystRules;
import dev.spillway.policy.Policy;
import dev.spillway.policy.Protection;
import dev.spillway.policy.RankingKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Turns what Katalyst's detectors and resource rules say into shortages, gravest first. */
final class KatalystShortages {
    private static final List<RankingKey> LEAST_IMPORTANT_FIRST =
            List.of(RankingKey.QOS_LEVEL, RankingKey.PRIORITY, RankingKey.RSS);

    private final Scope scope;
    private final Moment moment;
    private final KatalystRules rules;
    private final List<Shortage> found = new ArrayList<>();

    private record Alarm(Rule rule, String summary, List<Reading> readings) {}

    private KatalystShortages(Scope scope) {
        this.scope = scope;
        moment = scope.moment();
        rules = scope.policy().katalyst();
    }

    static List<Shortage> find(Scope scope) {
        if (!scope.policy().katalyst().anyEnabled()) {
            return List.of();
        }
        KatalystShortages finder = new KatalystShortages(scope);
        Integer numaNode = scope.numaNode();
        if (numaNode != null) {
            finder.numaWatermark(numaNode);
        } else {
            finder.systemPressure();
            finder.overcommit();
            finder.rssOveruse();
        }
        return finder.found;
    }

    static long coolDownMillis(Rule rule, Policy policy) {
        return rule == Rule.SYSTEM_WATERMARK || rule == Rule.KSWAPD_STEAL
                ? policy.katalyst().systemPressure().coolDown().toMillis()
                : 0;
    }

    private void numaWatermark(int numaNode) {
        KatalystRules.NumaWatermark rule = rules.numaWatermark();
        NumaDetector detector = moment.state().katalyst().on(numaNode);
        NumaReading node = moment.sample().numaNodes().get(scope.position());
        double watermarkBytes = NumaDetector.watermarkBytes(node.totalBytes(), scaleFactor());
        // The latest poll may be seconds old. Nobody goes for pressure that this sample shows to be over.
        if (detector.action() == KatalystAction.NONE || (double) node.freeBytes() >= watermarkBytes) {
            return;
        }
        Alarm alarm = new Alarm(
                Rule.NUMA_WATERMARK,
                scope.name() + " is under Katalyst's watermark (" + detector.action() + ").",
                List.of(
                        new Reading("free", node.freeBytes(), (long) watermarkBytes, Unit.BYTES),
                        new Reading("polls under it", detector.polls(), (long) rule.timesThreshold(), Unit.COUNT)));
        double leastBytes = rule.minimumShare().fraction() * (double) node.totalBytes();
        pick(
                alarm,
                rules.topN(),
                pod -> KatalystFilters.pressure(pod, detector.action(), numaNode, leastBytes),
                chain(rule.ranking()));
    }

    private void systemPressure() {
        KatalystRules.SystemPressure rule = rules.systemPressure();
        SystemDetector detector = moment.state().katalyst().system();
        MachineReading machine = moment.sample().machine();
        double watermarkBytes = SystemDetector.watermarkBytes(rule, machine.totalBytes(), scaleFactor());
        Alarm alarm;
        if (detector.action() == KatalystAction.ALL_PODS) {
            alarm = new Alarm(
                    Rule.KSWAPD_STEAL,
                    "kswapd has been reclaiming above Katalyst's rate (ALL_PODS).",
                    List.of(
                            new Reading(
                                    "kswapd steal",
                                    (long) detector.pagesPerSecond(),
                                    rule.kswapdPagesPerSecond(),
                                    Unit.PAGES_PER_SECOND),
                            new Reading(
                                    "for at least",
                                    detector.stealMillis() / 1000,
                                    rule.kswapdDuration().toSeconds(),
                                    Unit.SECONDS)));
        } else if (detector.underWatermark() && (double) machine.freeBytes() < watermarkBytes) {
            alarm = new Alarm(
                    Rule.SYSTEM_WATERMARK,
                    "The machine is under Katalyst's watermark (RECLAIMED_ONLY).",
                    List.of(new Reading("free", machine.freeBytes(), (long) watermarkBytes, Unit.BYTES)));
        } else {
            return;
        }
        pick(
                alarm,
                rules.topN(),
                pod -> KatalystFilters.pressure(pod, detector.action(), null, 0),
                chain(rule.ranking()));
    }

    private void overcommit() {
        KatalystRules.ReclaimedOvercommit rule = rules.reclaimedOvercommit();
        if (!rule.enabled()) {
            return;
        }
        NodeFacts node = moment.state().node();
        Long memoryBytes = node.reclaimedMemoryBytes();
        if (memoryBytes == null && rule.allocatableMemory() != null) {
            memoryBytes = scope.bytes(rule.allocatableMemory());
        }
        overcommit(
                "reclaimed memory",
                Unit.BYTES,
                memoryBytes,
                rule.nonZeroDefaults() ? Requests::nonZeroReclaimedMemoryBytes : Requests::reclaimedMemoryBytes);
        overcommit(
                "reclaimed CPU",
                Unit.MILLI_CPU,
                node.reclaimedMilliCpu() != null ? node.reclaimedMilliCpu() : rule.allocatableMilliCpu(),
                rule.nonZeroDefaults() ? Requests::nonZeroReclaimedMilliCpu : Requests::reclaimedMilliCpu);
    }

    private void overcommit(String resource, Unit unit, @Nullable Long allocatable, ToLongFunction<Requests> amount) {
        KatalystRules.ReclaimedOvercommit rule = rules.reclaimedOvercommit();
        if (allocatable == null || (allocatable == 0 && rule.skipZeroAllocatable())) {
            return;
        }
        ToLongFunction<PodSample> request = pod -> pod.facts().qosLevel() == QosLevel.RECLAIMED
                ? amount.applyAsLong(pod.facts().requests())
                : 0;
        long requested = moment.pods().stream()
                .filter(pod -> pod.facts().deletionGraceSeconds() == null)
                .mapToLong(request)
                .sum();
        double threshold = rule.ratio() * allocatable.doubleValue();
        if ((double) requested > threshold) {
            Alarm alarm = new Alarm(
                    Rule.RECLAIMED_OVERCOMMIT,
                    "Requests for " + resource + " are past the overcommit ratio.",
                    List.of(new Reading(resource + " requested", requested, (long) threshold, unit)));
            pick(
                    alarm,
                    rules.topN(),
                    pod -> request.applyAsLong(pod) > 0 ? Optional.empty() : Optional.of(PassReason.NOT_RECLAIMED),
                    Comparator.comparingLong(request).reversed().thenComparing(Ranking.BY_IDENTITY));
        }
    }

    private void rssOveruse() {
        Predicate<PodSample> overuses = pod -> KatalystFilters.overusesRss(pod, rules.rssOveruse());
        long count = moment.pods().stream().filter(overuses).count();
        if (count > 0) {
            Alarm alarm = new Alarm(
                    Rule.RSS_OVERUSE,
                    "Anonymous memory is past the allowed multiple of the request.",
                    List.of(new Reading("pods past it", count, 0L, Unit.COUNT)));
            pick(
                    alarm,
                    1,
                    pod -> overuses.test(pod) ? Optional.empty() : Optional.of(PassReason.WITHIN_OWED),
                    chain(LEAST_IMPORTANT_FIRST));
        }
    }

    /** A terminating pod among the top N keeps its place until it is overdue. Runners-up stand by for refusals. */
    private void pick(
            Alarm alarm, int topN, Function<PodSample, Optional<PassReason>> filter, Comparator<PodSample> order) {
        List<Candidate> candidates = new ArrayList<>();
        List<PassedOver> passedOver = new ArrayList<>();
        int places = topN;
        for (PodSample pod : moment.pods().stream()
                .sorted(Comparator.comparing(Ranking::prefersToStay).thenComparing(order))
                .toList()) {
            Optional<PassedOver> objection = objection(pod, filter, candidates.size());
            if (objection.isEmpty()) {
                long bytes = Ranking.totalBytes(pod, scope.numaNode());
                candidates.add(new Candidate(
                        pod.facts().ref(),
                        false,
                        false,
                        Math.max(0, bytes),
                        Math.max(1, bytes),
                        KatalystFilters.requestBytes(pod.facts()),
                        0,
                        pod.binding(),
                        pod.facts().qosLevel().name().toLowerCase(Locale.ROOT) + ", priority " + Ranking.priority(pod)
                                + ", uses " + Units.bytes((double) bytes) + " here"));
            } else {
                passedOver.add(objection.get());
                places -= objection.get().reason() == PassReason.TERMINATING && candidates.size() < places ? 1 : 0;
            }
        }
        Long graceCap = alarm.rule() == Rule.RECLAIMED_OVERCOMMIT
                ? rules.reclaimedOvercommit().grace().toSeconds()
                : null;
        long pauseMillis =
                Math.max(rules.numaWatermark().period().toMillis(), coolDownMillis(alarm.rule(), scope.policy()));
        found.add(new Shortage(
                scope.numaNode(),
                alarm.rule(),
                alarm.summary(),
                alarm.readings(),
                places == 0,
                candidates.stream()
                        .limit(places)
                        .mapToLong(Candidate::reliefBytes)
                        .sum(),
                places,
                graceCap,
                pauseMillis,
                List.copyOf(candidates),
                () -> List.copyOf(passedOver)));
    }

    private Optional<PassedOver> objection(PodSample pod, Function<PodSample, Optional<PassReason>> filter, int rank) {
        PodRef ref = pod.facts().ref();
        Optional<Protection> protection = scope.policy().protections().of(pod.facts());
        if (protection.isPresent()) {
            return Optional.of(
                    new PassedOver(ref, PassReason.PROTECTED, protection.get().text()));
        }
        Optional<PassReason> reason =
                Plausibility.isMeasured(pod, moment.sample().machine().totalBytes())
                        ? filter.apply(pod)
                        : Optional.of(PassReason.UNKNOWN_READINGS);
        if (reason.isEmpty() && pod.facts().deletionGraceSeconds() != null) {
            boolean overdue = Victims.isOverdue(pod, moment);
            reason = Optional.of(overdue ? PassReason.OVERDUE : PassReason.TERMINATING);
        } else if (reason.isEmpty() && rank >= Shortage.MAX_CANDIDATES) {
            reason = Optional.of(PassReason.RANKED_LOWER);
        }
        return reason.map(why -> new PassedOver(ref, why, ""));
    }

    private Comparator<PodSample> chain(List<RankingKey> keys) {
        return Comparator.comparing(
                pod -> {
                    long overBytes =
                            Ranking.totalBytes(pod, scope.numaNode()) - KatalystFilters.requestBytes(pod.facts());
                    return new Ranking.Entry(
                            pod,
                            scope.numaNode(),
                            requireNonNullElse(pod.growth().tenMinutesBytes(), 0L),
                            overBytes);
                },
                Ranking.of(keys));
    }

    private long scaleFactor() {
        return requireNonNullElse(moment.sample().machine().watermarkScaleFactor(), 0L);
    }
}
