package dev.spillway.ranker.engine.katalyst;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Binding;
import dev.spillway.model.Growth;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.policy.Amount;
import dev.spillway.policy.KatalystRules;
import dev.spillway.policy.RankingKey;
import dev.spillway.policy.Selector;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.ranker.engine.scope.Ranking;
import dev.spillway.testkit.Pods;
import dev.spillway.testkit.Shared;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

class PeerConformanceTest {
    // The cases mark each of Katalyst's quirks with a code. These are the ones that docs/katalyst.md departs from.
    private static final Set<String> RANKING_QUIRKS = Set.of("K1", "K2");
    private static final Set<String> NUMA_COUNTER_QUIRKS = Set.of("K3");
    private static final Set<String> KSWAPD_QUIRKS = Set.of("K6");
    private static final Set<String> RSS_QUIRKS = Set.of("K9");

    private static final KatalystRules KATALYST =
            PolicyFiles.load("katalyst").base().katalyst();

    /** A pod's reading is the sum over its containers, and unknown if any container's is. */
    private static Long total(JsonNode pod, String pointer) {
        List<JsonNode> parts = pod.path("containers")
                .valueStream()
                .map(container -> container.at(pointer))
                .toList();
        return !parts.isEmpty() && parts.stream().allMatch(JsonNode::isNumber)
                ? parts.stream().mapToLong(JsonNode::asLong).sum()
                : null;
    }

    private static List<PodSample> pods(JsonNode input) {
        return input.path("pods")
                .valueStream()
                .map(pod -> {
                    Long bytes = Stream.of(
                                    total(pod, "/usageBytes"),
                                    total(pod, "/rssBytes"),
                                    Shared.numberOrNull(pod.path("workingSetBytes")))
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElse(null);
                    long rssBytes = requireNonNullElse(total(pod, "/rssBytes"), 0L);
                    List<PodNuma> numa = IntStream.range(0, 64)
                            .filter(id -> total(pod, "/numaBytes/" + id) != null)
                            .mapToObj(id -> new PodNuma(id, 0, total(pod, "/numaBytes/" + id), 0, null))
                            .toList();
                    return new PodSample(
                            Facts.of(Pods.fromCase(pod)),
                            Binding.NONE,
                            List.of(),
                            null,
                            bytes == null
                                    ? null
                                    : new PodUsage(
                                            bytes, null, bytes, rssBytes, 0L, null, null, null, null, null, null, null,
                                            null),
                            numa,
                            Growth.UNKNOWN,
                            null,
                            null,
                            List.of(),
                            List.of(),
                            null,
                            null);
                })
                .toList();
    }

    private static Stream<String> ranked(List<PodSample> pods, List<RankingKey> keys, int numaNode) {
        return pods.stream()
                .map(pod -> new Ranking.Entry(pod, numaNode < 0 ? null : numaNode, 0, 0))
                .sorted(Ranking.of(keys))
                .map(entry -> entry.pod().facts().name());
    }

    @TestFactory
    Stream<DynamicTest> deschedulerOrder() {
        return Shared.cases(
                "descheduler-sort",
                Set.of(),
                (input, expected) -> assertThat(ranked(pods(input), List.of(RankingKey.DESCHEDULER), -1))
                        .isEqualTo(Shared.texts(expected.path("order"))));
    }

    @TestFactory
    Stream<DynamicTest> kubeletOrder() {
        return Shared.cases(
                "kubelet-memory-rank",
                Set.of(),
                (input, expected) -> assertThat(ranked(pods(input), List.of(RankingKey.KUBELET), -1))
                        .isEqualTo(Shared.texts(expected.path("order"))));
    }

    @TestFactory
    Stream<DynamicTest> katalystOrder() {
        return Shared.cases("katalyst-ranking", RANKING_QUIRKS, (input, expected) -> {
            List<RankingKey> keys = PolicyFiles.parse(
                            "victims: {ranking: " + input.path("rankingMetrics") + "}", "case")
                    .base()
                    .victims()
                    .ranking();
            assertThat(ranked(pods(input), keys, input.path("numaNode").asInt()))
                    .isEqualTo(Shared.texts(expected.path("order")));
        });
    }

    @TestFactory
    Stream<DynamicTest> numaVictims() {
        return Shared.cases("katalyst-numa-victims", RANKING_QUIRKS, (input, expected) -> {
            Set<String> victims = new TreeSet<>();
            input.path("actions").forEachEntry((node, action) -> {
                double leastBytes = input.path("minimumShare").asDouble()
                        * input.path("totalBytes").path(node).asLong();
                List<PodSample> allowed = pods(input).stream()
                        .filter(pod -> KatalystFilters.pressure(
                                        pod,
                                        KatalystAction.valueOf(action.asString()),
                                        Integer.valueOf(node),
                                        leastBytes)
                                .isEmpty())
                        .toList();
                ranked(allowed, KATALYST.numaWatermark().ranking(), Integer.parseInt(node))
                        .limit(input.path("topN").asInt())
                        .forEach(victims::add);
            });
            assertThat(victims).containsExactlyInAnyOrderElementsOf(Shared.texts(expected.path("victims")));
        });
    }

    @TestFactory
    Stream<DynamicTest> rssOveruse() {
        return Shared.cases("katalyst-rss-overuse", RSS_QUIRKS, (input, expected) -> {
            Map<String, String> labels = new HashMap<>();
            input.path("labelFilter").forEachEntry((key, value) -> labels.put(key, value.asString()));
            KatalystRules.RssOveruse rule = new KatalystRules.RssOveruse(
                    input.path("enabled").asBoolean(),
                    input.path("threshold").asDouble(),
                    new Selector(labels, List.of()));
            assertThat(pods(input).stream()
                            .filter(pod -> KatalystFilters.overusesRss(pod, rule))
                            .map(pod -> pod.facts().name()))
                    .containsExactlyInAnyOrderElementsOf(Shared.texts(expected.path("flagged")));
        });
    }

    @TestFactory
    Stream<DynamicTest> numaPressure() {
        return Shared.cases("katalyst-numa-pressure", NUMA_COUNTER_QUIRKS, (input, expected) -> {
            KatalystRules.NumaWatermark rule = PolicyFiles.parse(
                            "katalyst: {numaWatermark: {timesThreshold: " + input.at("/config/timesThreshold") + "}}",
                            "case")
                    .base()
                    .katalyst()
                    .numaWatermark();
            for (String node : Shared.texts(input.path("numaNodes"))) {
                NumaPolls detector = NumaPolls.CALM;
                for (int i = 0; i < input.path("steps").size(); i++) {
                    detector = detector.poll(
                            rule,
                            Shared.numberOrNull(input.at("/steps/" + i + "/freeBytes/" + node)),
                            input.at("/totalBytes/" + node).asLong(0),
                            Shared.numberOrNull(input.at("/config/watermarkScaleFactor")));
                    assertThat(detector.action().name())
                            .as("node %s, step %d", node, i)
                            .isEqualTo(expected.at("/steps/" + i + "/actions/" + node)
                                    .asString());
                }
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> systemPressure() {
        return Shared.cases("katalyst-system-pressure", KSWAPD_QUIRKS, (input, expected) -> {
            JsonNode config = input.path("config");
            KatalystRules.SystemPressure usual = KATALYST.systemPressure();
            KatalystRules.SystemPressure rule = new KatalystRules.SystemPressure(
                    true,
                    usual.period(),
                    new Amount(0, config.path("freeMinimumBytes").asLong()),
                    config.path("kswapdPagesPerSecond").asLong(),
                    Duration.ofSeconds(config.path("kswapdDurationSeconds").asLong()),
                    usual.coolDown(),
                    usual.ranking());
            SystemPolls detector = SystemPolls.CALM;
            for (int i = 0; i < input.path("steps").size(); i++) {
                JsonNode step = input.path("steps").get(i);
                detector = detector.poll(
                        rule,
                        Math.round(step.path("atSeconds").asDouble() * 1000),
                        Shared.numberOrNull(step.path("freeBytes")),
                        input.path("totalBytes").asLong(),
                        Shared.numberOrNull(config.path("watermarkScaleFactor")),
                        Shared.numberOrNull(step.path("pgstealKswapd")));
                assertThat(detector.action().name())
                        .as("step %d", i)
                        .isEqualTo(expected.at("/steps/" + i + "/action").asString());
            }
        });
    }
}
