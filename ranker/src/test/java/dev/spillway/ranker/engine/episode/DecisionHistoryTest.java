package dev.spillway.ranker.engine.episode;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.ranker.engine.Scene;
import dev.spillway.ranker.engine.detect.Finding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionHistoryTest {

    private final Scene scene = new Scene(1).run(1);

    private final long startMillis = scene.current().logged().timeMillis();

    private DecisionHistory after(Kind kind) {
        return DecisionHistory.EMPTY.with(Decisions.notice(
                scene.current(),
                kind,
                ScopeId.MACHINE,
                new Finding.Warning(Rule.THRASHING, "", List.of(), List.of()),
                List.of(),
                List.of(),
                kind == Kind.WARN ? null : EpisodePacer.NONE));
    }

    private Logged<Sample> sampleAt(long timeMillis) {
        return new Logged<>(0, 0, timeMillis, scene.node.sample(true));
    }

    @ParameterizedTest
    @CsvSource({"EVICT, 65", "WARN, 1500"})
    void aDecisionIsRememberedForItsSpanAndNoLonger(Kind kind, long minutes) {
        DecisionHistory history = after(kind);
        long endMillis = startMillis + minutes * 60_000;
        assertThat(history.asOf(sampleAt(endMillis))).isEqualTo(history).isNotEqualTo(DecisionHistory.EMPTY);
        assertThat(history.isSpent(endMillis)).isFalse();
        assertThat(history.asOf(sampleAt(endMillis + 1))).isEqualTo(DecisionHistory.EMPTY);
        assertThat(history.isSpent(endMillis + 1)).isTrue();
    }

    @Test
    void aRebootForgetsEverything() {
        DecisionHistory history = after(Kind.EVICT);
        scene.node.reboot();
        scene.node.advance(9_000_000);
        assertThat(history.asOf(sampleAt(startMillis))).isEqualTo(DecisionHistory.EMPTY);
    }

    @Test
    void aReliefLeavesNoOpenEpisode() {
        assertThat(after(Kind.RELIEVED)).isEqualTo(DecisionHistory.EMPTY);
    }
}
