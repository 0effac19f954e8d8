package dev.spillway.ranker.engine.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Hold;
import dev.spillway.model.PodRef;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.Scene;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemedyBookTest {
    private final Scene scene =
            new Scene(2).policy("remedies: {timeToLive: 2m}").run(1);

    private static PodRef pod(String name) {
        return new PodRef(name, "apps", name, "");
    }

    private Remedy remedy(RemedyKind kind, String name, long ageMillis, boolean released) {
        long atMillis = scene.node.uptimeMillis() - ageMillis;
        return new Remedy(
                pod(name), kind, 0, false, Rule.THRASHING, 1, List.of(), atMillis, atMillis, null, released, false);
    }

    @ParameterizedTest
    @CsvSource({"MOVE, 119999, 1", "MOVE, 120000, 0", "HOLD, 120000, 1"})
    void aMoveDiesWithItsOrderAndAHoldHasNone(RemedyKind kind, long ageMillis, int inForce) {
        RemedyBook book = new RemedyBook(List.of(remedy(kind, "a", ageMillis, false)));

        assertThat(book.inForce(kind, scene.current())).hasSize(inForce);
    }

    @ParameterizedTest
    @CsvSource({"59999, false", "60000, true"})
    void anOrderIsRenewedHalfwayThroughItsLife(long ageMillis, boolean due) {
        assertThat(RemedyBook.isDueForRenewal(remedy(RemedyKind.MOVE, "a", ageMillis, false), scene.current()))
                .isEqualTo(due);
    }

    @ParameterizedTest
    @CsvSource({"MOVE, a, 3599999, false", "MOVE, a, 3600000, true", "MOVE, b, 0, true", "HOLD, a, 0, true"})
    void onlyItsOwnMoveWithinTheHourBarsAPod(RemedyKind kind, String name, long ageMillis, boolean admitted) {
        RemedyBook book = new RemedyBook(List.of(remedy(kind, name, ageMillis, false)));

        assertThat(book.admitsMove("a", scene.current())).isEqualTo(admitted);
    }

    @Test
    void aFullBookAdmitsNoMove() {
        List<Remedy> moves = IntStream.range(0, Remedy.MAX_PER_NODE)
                .mapToObj(i -> remedy(RemedyKind.MOVE, "pod-" + i, 0, false))
                .toList();

        assertThat(new RemedyBook(moves).admitsMove("a", scene.current())).isFalse();
        assertThat(new RemedyBook(moves.subList(1, moves.size())).admitsMove("a", scene.current()))
                .isTrue();
    }

    @Test
    void anEndedHoldIsKeptOnlyWhileTheNodeReportsIt() {
        Remedy reported = remedy(RemedyKind.HOLD, "a", 0, true);
        Remedy forgotten = remedy(RemedyKind.HOLD, "b", 0, true);
        scene.node.advance(1000);
        scene.deliver(scene.node.sample(true).withHolds(List.of(new Hold(pod("a"), 0, false, 1, null, 0, null, null))));

        assertThat(new RemedyBook(List.of(reported, forgotten))
                        .with(List.of(), scene.current())
                        .remedies())
                .containsExactly(reported);
    }
}
