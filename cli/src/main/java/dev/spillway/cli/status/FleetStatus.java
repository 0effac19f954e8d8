package dev.spillway.cli.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.guard.Claim;
import dev.spillway.actuator.guard.Ledger;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Times;
import dev.spillway.cli.text.Words;
import dev.spillway.model.Binding;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.NumaReading;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.model.Units;
import dev.spillway.policy.Guards;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet at one moment: worst headroom first, silent collectors before all.
 *
 * @param enforcesNowhere why the policy then in force leaves every node in dry-run; null if it does not
 */
public record FleetStatus(
        String time,
        List<NodeLine> nodes,
        List<BudgetLine> budgets,
        @Nullable String enforcesNowhere) {
    private static final String MOVED = " moved to NUMA ";

    /** Long enough for a calm node's pod section. */
    private static final Duration RECENT = Duration.ofSeconds(15);

    private static final Comparator<NodeLine> WORST_FIRST = Comparator.comparing((NodeLine line) -> !line.silent())
            .thenComparing(NodeLine::leastShare)
            .thenComparing(NodeLine::node);

    /** Headroom is that of the node's worst NUMA node. The cause is a held pod, or what is behind an open episode. */
    public record NodeLine(
            String node,
            boolean silent,
            long lastReportSecondsAgo,
            @Nullable Integer worstNumaNode,
            @Nullable Long headroomBytes,
            @Nullable Double headroomShare,
            @Nullable Integer pods,
            List<String> boundPods,
            List<String> unsupported,
            List<String> openEpisodes,
            @Nullable Long podsLimitBytes,
            @Nullable Long podsLimitHeadroomBytes,
            List<String> remedies,
            @Nullable RemedySupport remedySupport,
            boolean neverReported,
            @Nullable String cause,
            @Nullable Long secondsLeft) {
        /** For one that has not reported within a day, {@code secondsAgo} is null. */
        static NodeLine silent(String node, @Nullable Long secondsAgo, List<String> episodes) {
            return new NodeLine(
                    node,
                    true,
                    requireNonNullElse(secondsAgo, Guards.LONGEST_MEMORY.toSeconds()),
                    null,
                    null,
                    null,
                    null,
                    List.of(),
                    List.of(),
                    episodes,
                    null,
                    null,
                    List.of(),
                    null,
                    secondsAgo == null,
                    null,
                    null);
        }

        /** Of its worst NUMA node or its pods' limit, whichever has less to spare. */
        double leastShare() {
            double share = requireNonNullElse(headroomShare, -1.0);
            return podsLimitBytes == null || podsLimitHeadroomBytes == null
                    ? share
                    : Math.min(share, podsLimitHeadroomBytes.doubleValue() / podsLimitBytes.doubleValue());
        }
    }

    /** The cluster's budget, and every other one that is partly spent. */
    public record BudgetLine(String budget, String name, boolean dryRun, long used, int limit, long perSeconds) {}

    public static FleetStatus of(History history, long nowMillis, Set<String> only) {
        Span day = new Span(Math.max(0, nowMillis - Guards.LONGEST_MEMORY.toMillis()), nowMillis, only);
        Map<String, Long> lastReports = new TreeMap<>(history.lastReports(day));
        Map<String, NodeLine> lines = new HashMap<>();
        Map<String, String> causes = new HashMap<>();
        Map<String, Outlook> outlooks = new HashMap<>();
        Map<String, Map<String, String>> episodes = new HashMap<>();

        history.decisions(
                new Span(Math.max(0, nowMillis - Engine.EPISODE_MEMORY.toMillis()), nowMillis, only),
                record -> track(record.value(), episodes, causes));
        Function<String, List<String>> episodesOf =
                node -> List.copyOf(episodes.getOrDefault(node, Map.of()).values());
        history.samples(
                new Span(Math.max(0, nowMillis - RECENT.toMillis()), nowMillis, only),
                sample -> lines.compute(sample.value().node(), (node, earlier) -> {
                    Outlook outlook = outlooks.computeIfAbsent(node, first -> new Outlook());
                    outlook.add(sample.value());
                    return line(
                            sample,
                            earlier,
                            nowMillis,
                            episodesOf.apply(node),
                            causes.get(node),
                            outlook.secondsLeft());
                }));
        lastReports.forEach((node, timeMillis) -> lines.putIfAbsent(
                node, NodeLine.silent(node, (nowMillis - timeMillis) / 1000, episodesOf.apply(node))));
        Ledger ledger = new Ledger();
        history.outcomes(new Span(day.fromMillis(), nowMillis, Set.of()), ledger::add);
        PolicySet policies = history.policyAt(nowMillis);
        return new FleetStatus(
                Times.format(nowMillis),
                lines.values().stream().sorted(WORST_FIRST).toList(),
                budgets(policies.base().budgets(), ledger.claims(), nowMillis),
                policies.enforcesNowhere() ? whyNowhere(policies) : null);
    }

    /** Keeps each node's open episodes by scope, and its latest cause. */
    private static void track(
            Decision decision, Map<String, Map<String, String>> episodes, Map<String, String> causes) {
        Map<String, String> open = episodes.computeIfAbsent(decision.node(), node -> new TreeMap<>());
        if (decision.kind() == Kind.RELIEVED) {
            open.remove(decision.scope());
            if (open.isEmpty()) {
                causes.remove(decision.node());
            }
        } else if (decision.episode() != null) {
            open.put(decision.scope(), decision.scope() + " " + decision.rule() + " " + decision.episodeId());
            Words.cause(decision).ifPresent(cause -> causes.put(decision.node(), cause));
        }
    }

    private static String whyNowhere(PolicySet policies) {
        return policies.base()
                .enforcement()
                .emptyKey()
                .map(key -> "enforcement." + key + " is empty")
                .orElse("enforcement.enabled is false");
    }

    /** Without the silent nodes that the cluster no longer has, and with its nodes that never reported, of those or, with none, of all. */
    FleetStatus comparedWith(ClusterNodes cluster, Set<String> only) {
        Set<String> known = nodes.stream().map(NodeLine::node).collect(Collectors.toSet());
        return new FleetStatus(
                time,
                Stream.concat(
                                nodes.stream()
                                        .filter(line ->
                                                !line.silent() || cluster.all().contains(line.node())),
                                cluster.expected().stream()
                                        .filter(node ->
                                                !known.contains(node) && (only.isEmpty() || only.contains(node)))
                                        .map(node -> NodeLine.silent(node, null, List.of())))
                        .sorted(WORST_FIRST)
                        .toList(),
                budgets,
                enforcesNowhere);
    }

    private static NodeLine line(
            Logged<Sample> logged,
            @Nullable NodeLine earlier,
            long nowMillis,
            List<String> episodes,
            @Nullable String cause,
            @Nullable Long secondsLeft) {
        Sample sample = logged.value();
        ToDoubleFunction<NumaReading> share =
                numa -> requireNonNull(numa.headroomBytes()).doubleValue() / (double) numa.usableBytes();
        NumaReading worst = sample.numaNodes().stream()
                .filter(numa -> !numa.deviceMemory() && numa.headroomBytes() != null && numa.usableBytes() > 0)
                .min(Comparator.comparingDouble(share))
                .orElse(null);
        PodsLimit limit = sample.podsLimit();
        List<PodSample> pods = sample.pods();
        Integer count = earlier == null ? null : earlier.pods();
        List<String> bound = earlier == null ? List.of() : earlier.boundPods();
        List<String> unsupported = earlier == null ? unsupported(sample, List.of()) : earlier.unsupported();
        List<String> moves = pods != null
                ? moves(pods)
                : earlier == null
                        ? List.of()
                        : earlier.remedies().stream()
                                .filter(line -> line.contains(MOVED))
                                .toList();
        List<String> remedies = Stream.concat(
                        sample.holds().stream()
                                .filter(hold -> hold.end() == null)
                                .map(hold -> hold.pod().path() + " held at " + Units.bytes((double) hold.fenceBytes())),
                        moves.stream())
                .toList();
        if (pods != null) {

            count = pods.size();
            bound = pods.stream()
                    .filter(pod -> pod.binding() != Binding.NONE)
                    .map(pod -> pod.facts().ref().path())
                    .toList();
            unsupported = unsupported(sample, pods);
        }
        return new NodeLine(
                sample.node(),
                false,
                (nowMillis - logged.timeMillis()) / 1000,
                worst == null ? null : worst.id(),
                worst == null ? null : worst.headroomBytes(),
                worst == null ? null : share.applyAsDouble(worst),
                count,
                bound,
                unsupported,
                episodes,
                limit == null ? null : limit.limitBytes(),
                limit == null ? null : limit.headroomBytes(),
                remedies,
                pods == null && earlier != null ? earlier.remedySupport() : sample.remedies(),
                false,
                heldPod(sample).orElse(cause),
                secondsLeft);
    }

    private static Optional<String> heldPod(Sample sample) {
        return sample.holds().stream()
                .filter(hold -> hold.end() == null)
                .map(hold -> hold.pod().path())
                .findFirst();
    }

    /** Those that the node itself says are in force. */
    private static List<String> moves(List<PodSample> pods) {
        return pods.stream()
                .filter(pod -> !pod.movedTo().isEmpty())
                .map(pod -> pod.facts().ref().path() + MOVED + pod.movedTo())
                .toList();
    }

    /** The rules that this node's kernel cannot support, each with what it lacks. */
    public static List<String> unsupported(Sample sample, List<PodSample> pods) {
        List<PodSample> measured =
                pods.stream().filter(pod -> pod.usage() != null).toList();
        List<String> gaps = new ArrayList<>();
        if (sample.numaNodes().stream().anyMatch(numa -> numa.refaultPages() == null)) {
            gaps.add("THRASHING (no refault counters)");
        } else if (!measured.isEmpty()
                && measured.stream().allMatch(pod -> requireNonNull(pod.usage()).refaultPages() == null)) {
            gaps.add("THRASHING only warns (no refaults by pod)");
        }
        if (sample.numaNodes().size() > 1
                && !measured.isEmpty()
                && measured.stream().allMatch(pod -> pod.numa().isEmpty())) {
            gaps.add("NUMA rules (no memory.numa_stat)");
        }
        if (sample.machine().watermarkScaleFactor() == null) {
            gaps.add("Katalyst's watermarks (no watermark_scale_factor)");
        }
        RemedySupport support = sample.remedies();
        for (RemedyKind kind : RemedyKind.values()) {
            if (support != null && !support.of(kind).allows() && support.of(kind) != Support.SWITCHED_OFF) {
                gaps.add(kind + " (" + support.of(kind).text() + ")");
            }
        }
        return gaps;
    }

    private static List<BudgetLine> budgets(Guards.Budgets budgets, List<Claim> claims, long nowMillis) {
        record Kept(String kind, Guards.Budget budget, Function<Claim, String> name) {}
        List<BudgetLine> lines = new ArrayList<>();
        for (Kept kept : List.of(
                new Kept("cluster", budgets.cluster(), claim -> ""),
                new Kept("node", budgets.node(), claim -> claim.intent().node()),
                new Kept("namespace", budgets.namespace(), claim -> claim.pod().namespace()),
                new Kept(
                        "workload",
                        budgets.workload(),
                        claim -> claim.pod().namespace() + "/" + claim.pod().workload()))) {
            for (boolean dryRun : List.of(false, true)) {
                Map<String, Long> used = claims.stream()
                        .filter(claim -> claim.intent().dryRun() == dryRun
                                && nowMillis - claim.timeMillis()
                                        < kept.budget().per().toMillis())
                        .collect(Collectors.groupingBy(kept.name(), TreeMap::new, Collectors.counting()));
                if (kept.kind().equals("cluster")) {
                    used.putIfAbsent("", 0L);
                }
                used.forEach((name, count) -> lines.add(new BudgetLine(
                        kept.kind(),
                        name,
                        dryRun,
                        count,
                        kept.budget().evictions(),
                        kept.budget().per().toSeconds())));
            }
        }
        return lines;
    }
}
