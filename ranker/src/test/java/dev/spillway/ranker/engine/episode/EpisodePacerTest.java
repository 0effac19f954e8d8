package dev.spillway.ranker.engine.episode;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.model.Binding;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.victim.Shortage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EpisodePacerTest {

    private final Scene scene = new Scene(2).run(1);

    private DecisionHistory history = DecisionHistory.EMPTY;
    /** From words such as "numa0 last a": a scope, then any of "last", "cut", "host" and "cause", and a pod of one letter. */
    private static Shortage shortage(String text) {
        List<String> words = List.of(text.split(" "));
        ScopeId scope = Map.of(
                        "numa0",
                        Scene.NUMA_0,
                        "numa1",
                        Scene.NUMA_1,
                        "machine",
                        ScopeId.MACHINE,
                        "limit",
                        ScopeId.PODS_LIMIT)
                .get(words.get(0));
        List<Candidate> pods = words.stream()
                .filter(word -> word.length() == 1)
                .map(name -> new Candidate(
                        new PodRef(name, "apps", name, name),
                        true,
                        words.contains("cut"),
                        GIB,
                        GIB,
                        0,
                        0,
                        Binding.NONE,
                        ""))
                .toList();
        return new Shortage(
                scope,
                Rule.RUNNING_OUT,
                "",
                List.of(),
                false,
                words.contains("last") || pods.stream().anyMatch(Candidate::shortenGrace),
                GIB,
                3,
                null,
                10_000,
                pods,
                List::of,
                words.contains("cause") ? List.of("agent") : List.of(),
                words.contains("host") ? "x" : null);
    }

    private EpisodePacer pacer(String text) {
        return new EpisodePacer(scene.current(), history, shortage(text));
    }

    private Decision decide(String text) {
        Decision decision = pacer(text).decision();
        history = history.with(decision);
        return decision;
    }

    private int secondsUntilDue(String text) {
        int seconds = 0;
        for (; seconds < 200 && pacer(text).restraint().isPresent(); seconds++) {
            scene.run(1);
        }
        return seconds;
    }

    @ParameterizedTest
    @CsvSource({
        "numa0 a, numa0 b, 10",
        "numa0 a, numa0 last a, 3",
        "numa0 last a, numa0 last b, 10",
        "numa0 a, numa0 cut a, 0",
        "numa0, numa0 a, 0",
        "numa0, machine a, 0",
        "numa0 a, numa1 b, 0",
        "numa0 a, machine b, 10",
        "numa0 a, limit last b, 10",
        "numa0 a, machine, 10",
        "numa0 a, machine a, 121",
        "numa0 a, numa1 a, 121",
        "numa0 a, machine last a, 10",
        "numa0 a, numa1 last a, 3",
        "numa0 last a, machine last a, 121",
        "numa0 a, machine cut a, 3",
        "numa0 cut a, machine cut a, 200",
        "numa0, numa0 host, 3",
        "numa0, numa0 cause, 3",
        "numa0 host, numa0 host, 20",
        "numa0 cause, numa0 cause, 20",
        "numa0 a, numa0, 10"
    })
    void theNextDecisionWaitsForTheLastToShow(String first, String second, int seconds) {
        decide(first);
        assertThat(secondsUntilDue(second)).isEqualTo(seconds);
    }

    @ParameterizedTest
    @CsvSource({"numa0 a, 0 10 20 20 20 20", "numa0, 0 20 40 60 60 60"})
    void repeatsBackOffUpToAMinute(String text, String expected) {
        List<String> waits = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            waits.add(String.valueOf(secondsUntilDue(text)));
            decide(text);
        }
        assertThat(String.join(" ", waits)).isEqualTo(expected);
    }

    @Test
    void anotherPodDoesNotWaitForTheDoubledBackOff() {
        decide("numa0 a");
        decide("numa0 a");
        assertThat(secondsUntilDue("numa0 b")).isEqualTo(10);
    }

    @Test
    void anEpisodeKeepsItsIdItsCountsAndThePodsWhoseGraceWasCut() {
        Decision first = decide("numa0 a b");
        scene.run(1);
        Decision cut = decide("numa0 cut a");
        scene.run(1);
        decide("numa0 last b");
        scene.run(1);
        Decision notice = decide("numa0 last host cause");
        assertThat(List.of(first, cut, notice))
                .extracting(Decision::kind, Decision::urgent)
                .containsExactly(
                        tuple(Kind.EVICT, false), tuple(Kind.EVICT, true), tuple(Kind.NO_USEFUL_VICTIM, false));
        assertThat(notice.episode())
                .isEqualTo(new Episode(
                        first.id(), 601_000, 3, 1, 603_000L, true, List.of("b"), List.of("a"), List.of("agent"), "x"));
    }

    @Test
    void causesAreSeenFromEveryScopeButAHostCauseOnlyFromThoseThatItsMemoryIsIn() {
        decide("numa0 host cause");
        assertThat(List.of(Scene.NUMA_0, ScopeId.MACHINE, ScopeId.PODS_LIMIT, Scene.NUMA_1))
                .map(history::episodeSeenFrom)
                .extracting(Episode::notices, Episode::causeUids, Episode::hostCause)
                .containsExactly(
                        tuple(1, List.of("agent"), "x"),
                        tuple(0, List.of("agent"), "x"),
                        tuple(0, List.of("agent"), null),
                        tuple(0, List.of("agent"), null));
    }

    @Test
    void eachScopeAndSampleHasItsOwnDecisionId() {
        List<String> ids = new ArrayList<>();
        for (int second = 0; second < 2; second++) {
            scene.run(1);
            Stream.of("numa0", "numa1", "machine", "limit")
                    .forEach(scope -> ids.add(pacer(scope).decision().id()));
        }
        assertThat(ids).doesNotHaveDuplicates();
    }

    @Test
    void aSilentEpisodeIsForgottenWithoutTheOthers() {
        decide("numa0 a");
        scene.node.advance(66 * 60_000);
        scene.run(1);
        decide("numa1 b");
        assertThat(history.asOf(scene.current().logged()).episodes()).containsOnlyKeys(Scene.NUMA_1);
    }
}
