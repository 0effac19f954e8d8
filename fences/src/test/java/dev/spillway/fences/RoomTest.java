package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Habits;
import dev.spillway.model.PodSample;
import dev.spillway.model.ScopeId;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each room has 2,000 MiB of headroom unless a test says otherwise, and a reserve of 800. */
class RoomTest {
    private final ModelNode node = new ModelNode("n", 3, 10_000 * MIB);
    private final ModelPod pod = node.pod("a");

    private static Room room(ScopeId id, List<Integer> numaNodes, long headroom, long watermark) {
        return new Room(
                id, numaNodes, 10_000 * MIB, headroom * MIB, 0, watermark * MIB, 800 * MIB, null, Room.Claims.NONE);
    }

    private static Room numa(Integer... ids) {
        return room(new ScopeId(ids[0], false), List.of(ids), 2000, 40);
    }

    private static Room machine() {
        return room(ScopeId.MACHINE, List.of(0, 1, 2), 2000, 40);
    }

    private static Room.Claims claims(long swap, long hotCache, long swing) {
        return new Room.Claims(swap * MIB, hotCache * MIB, swing * MIB, false);
    }

    private PodSample sample() {
        return node.sample(true).pods().get(0);
    }

    @ParameterizedTest
    @CsvSource({"100, 300, 200, 800", "0, 0, -200, 1200"})
    void swapAddsToTheRoomAndClaimsTakeFromIt(long swap, long hotCache, long swing, long left) {
        assertThat(machine().with(claims(swap, hotCache, swing)).bytes()).isEqualTo(left * MIB);
    }

    @ParameterizedTest
    @CsvSource({"1500, 1000", "1200, 700"})
    void aPodsOwnSwingDoesNotCountAgainstItUpToItsUsualPeak(long usualPeak, long left) {
        pod.holds(0, 1000 * MIB);
        PodSample swinging = sample().withHabits(new Habits(usualPeak * MIB, 1500 * MIB, 1500 * MIB, 0, 0));

        assertThat(machine().with(claims(0, 0, 700)).bytesFor(swinging)).isEqualTo(left * MIB);
    }

    @Test
    void buffersAreTakenToBeWhereThePodsOtherMemoryIs() {
        pod.holds(0, 300 * MIB).holds(1, 100 * MIB).buffers(2, 80 * MIB);

        assertThat(List.of(numa(0), numa(1), numa(2), numa(0, 1), machine()))
                .map(room -> room.heldBytes(sample()) / MIB)
                .containsExactly(360L, 120L, 0L, 480L, 480L);
    }

    @Test
    void aPodWithNothingButBuffersHasThemWhereItIsBound() {
        pod.boundTo(1).buffers(1, 80 * MIB);

        assertThat(List.of(numa(0), numa(1)))
                .map(room -> room.heldBytes(sample()) / MIB)
                .containsExactly(0L, 80L);
    }

    @Test
    void hotCacheIsClaimedOnlyOnTheNumaNodeWhereItLies() {
        pod.boundTo(0).requests(300 * MIB).holds(0, 100 * MIB).caches(400 * MIB, 1);
        assertThat(numa(0).hotCacheBytes(sample())).isEqualTo(200 * MIB);

        pod.holds(1, 0);
        assertThat(numa(0).hotCacheBytes(sample())).isZero();
        assertThat(machine().hotCacheBytes(sample())).isEqualTo(200 * MIB);
    }

    @ParameterizedTest
    @CsvSource({"300, 1", "100, 0"})
    void severalNumaNodesGoByTheOneWhereThePodHoldsMostOrElseTheFirst(long onSecond, int named) {
        pod.holds(0, 100 * MIB).holds(1, onSecond * MIB).holds(2, 900 * MIB);

        assertThat(numa(0, 1).idFor(sample())).isEqualTo(new ScopeId(named, false));
        assertThat(machine().idFor(sample())).isEqualTo(ScopeId.MACHINE);
    }

    @ParameterizedTest
    @CsvSource({"399, 0, true", "400, 0, false", "300, 100, false"})
    void itIsCriticalOnceHalfOfTheReserveIsGone(long headroom, long swap, boolean critical) {
        assertThat(room(ScopeId.MACHINE, List.of(0), headroom, 40)
                        .with(claims(swap, 0, 0))
                        .isCritical())
                .isEqualTo(critical);
    }

    @ParameterizedTest
    @CsvSource({"40, 200, true", "40, 201, false", "100, 300, true", "100, 301, false"})
    void itIsFullWithinThreeWatermarksOrAFiftieth(long watermark, long free, boolean full) {
        assertThat(room(ScopeId.MACHINE, List.of(0), 2000, watermark).isFull((double) (free * MIB)))
                .isEqualTo(full);
    }
}
