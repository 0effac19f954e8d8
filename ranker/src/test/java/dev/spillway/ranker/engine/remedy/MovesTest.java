package dev.spillway.ranker.engine.remedy;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Support;
import dev.spillway.policy.Annotations;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelPod;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A squatter holds 20 of NUMA node 0's 64 GiB, where db grows within its request. */
class MovesTest {
    private Story story;
    private ModelPod db;
    private ModelPod squatter;

    private void begin(boolean applied) {
        story = new Story("{extends: gentle, remedies: {move: {maxSize: 21Gi}}}").withRemedies(applied);
        db = story.database(30 * GIB).grows(200 * MIB);
        squatter = story.node
                .pod("squatter")
                .annotated(Annotations.MOVE, "true")
                .cpusOn(0)
                .holds(0, 20 * GIB);
    }

    @Test
    void anUnboundPodIsMovedInPlaceOfItsEvictionAndLaterReleased() {
        begin(true);
        Decision move = story.until(Kind.MOVE);
        story.run(20);
        db.grows(0);
        squatter.holds(1, 20 * GIB);
        db.holds(0, 30 * GIB);

        assertThat(Story.names(move)).containsExactly("squatter");
        assertThat(move.orders().get(0).mems()).containsExactly(1);
        assertThat(story.until(Kind.RELEASE).summary()).contains("the shortage is over");
        assertThat(story.kinds()).containsExactly(Kind.MOVE, Kind.RELIEVED, Kind.RELEASE);
    }

    @Test
    void aMoveThatFreesNothingIsReleasedAndThePodIsEvictedAndNotMovedAgain() {
        begin(false);
        Decision move = story.until(Kind.MOVE);
        Decision eviction = story.until(Kind.EVICT);
        story.run(20);

        assertThat(eviction.origin().uptimeMillis() - move.origin().uptimeMillis())
                .isEqualTo(15_000);
        assertThat(Story.names(eviction)).containsExactly("squatter");
        assertThat(story.of(Kind.RELEASE))
                .singleElement()
                .extracting(Decision::summary)
                .asString()
                .contains("did not move in time");
        assertThat(story.of(Kind.MOVE)).hasSize(1);
    }

    @Test
    void aMovedPodIsLetGoWhenItsNewNodeRunsLowAndIsNotMovedBack() {
        begin(true);
        story.until(Kind.MOVE);
        db.grows(0).holds(0, GIB);
        story.node
                .pod("other-db")
                .guaranteed(60 * GIB)
                .boundTo(1)
                .holds(1, 25 * GIB)
                .grows(200 * MIB);

        assertThat(story.until(Kind.EVICT).numaNode()).isOne();
        assertThat(story.of(Kind.MOVE)).allMatch(move -> move.numaNode() == 0);
        assertThat(story.of(Kind.RELEASE)).hasSize(1);
    }

    @Test
    void aMovedPodThatFillsItsNewNodeMaySpillAgainInTime() {
        begin(true);
        story.until(Kind.MOVE);
        db.grows(0).holds(0, 45 * GIB);
        squatter.grows(300 * MIB);

        assertThat(story.until(Kind.RELEASE).summary()).contains("no more room");
        assertThat(story.node.sample(false).numaNodes().get(1).headroomBytes()).isPositive();
    }

    static Stream<Named<Consumer<MovesTest>>> reasonsNotToMove() {
        return Stream.of(
                Named.of("its memory is bound", test -> test.squatter.boundTo(0)),
                Named.of("it is too large", test -> test.squatter.holds(0, 22 * GIB)),
                Named.of("its owner has not allowed it", test -> {
                    test.story.node.pods().remove(test.squatter);
                    test.story.node.pod("squatter").holds(0, 20 * GIB);
                }),
                Named.of("it opts out", test -> test.squatter.annotated(Annotations.MOVE, "false")),
                Named.of("the other node would be short", test -> test.story.node.hostHolds(1, 44 * GIB)),
                Named.of(
                        "it holds socket buffers",
                        test -> test.squatter.holds(0, GIB).buffers(0, 19 * GIB)),
                Named.of(
                        "the kernel is too old",
                        test -> test.story.node.remedies(new RemedySupport(Support.READY, Support.OLD_KERNEL))));
    }

    @ParameterizedTest
    @MethodSource("reasonsNotToMove")
    void itIsEvictedAsUnderDefaultWhen(Consumer<MovesTest> reason) {
        begin(true);
        reason.accept(this);

        Decision eviction = story.until(Kind.EVICT);
        assertThat(Story.names(eviction)).containsExactly("squatter");
        assertThat(eviction.summary()).contains("apps/squatter is not moved instead: ");
        assertThat(story.of(Kind.MOVE)).isEmpty();
    }

    @Test
    void aBystanderIsNotMovedForABoundLeaker() {
        begin(true);
        db.grows(0);
        story.node.pod("leaker").boundTo(0).holds(0, GIB).grows(200 * MIB);

        assertThat(Story.names(story.until(Kind.EVICT))).containsExactly("leaker");
        assertThat(story.of(Kind.MOVE)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"null, false", "[apps], true", "[infra], false", "[], false"})
    void aBindingByAnnotationCountsOnlyInTheNamespacesThatThePolicyNames(String namespaces, boolean evicts) {
        story = new Story("numaAnnotationNamespaces: " + namespaces);
        story.database(30 * GIB).annotated(Annotations.NUMA_NODES, "0").grows(200 * MIB);
        story.node.pod("neighbour").holds(0, 20 * GIB);

        assertThat(story.run(70).evictions().isEmpty()).isEqualTo(!evicts);
    }

    @Test
    void aPodIsNotMovedToWhereAnotherIsAlreadyGoing() {
        begin(false);
        story.node.hostHolds(1, 46 * GIB);
        squatter.holds(0, 10 * GIB);
        story.node.pod("second").annotated(Annotations.MOVE, "true").cpusOn(0).holds(0, 10 * GIB);

        story.until(Kind.EVICT);

        assertThat(story.of(Kind.MOVE)).hasSize(1);
    }

    @Test
    void aRecordingShowsAMoveThatTheOwnerHasNotAllowedYet() {
        begin(false);
        story.node.pods().remove(squatter);
        story.node.pod("unasked").cpusOn(0).holds(0, 20 * GIB);

        assertThat(story.until(Kind.MOVE).summary()).contains("once its owner allows moves");
    }

    @Test
    void aMoveEndsWithItsPod() {
        begin(true);
        story.until(Kind.MOVE);
        db.grows(0);
        story.node.pods().remove(squatter);

        assertThat(story.until(Kind.RELEASE).summary()).contains("it is gone");
    }

    @Test
    void aMoveEndsWhenItsOwnerProtectsThePod() {
        begin(true);
        story.until(Kind.MOVE);
        db.grows(0);
        squatter.annotated(Annotations.PROTECT, "true");

        assertThat(story.until(Kind.RELEASE).summary()).contains("it may not be moved");
    }
}
