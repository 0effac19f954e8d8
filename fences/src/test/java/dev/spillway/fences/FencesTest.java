package dev.spillway.fences;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FencesTest {
    private Rig rig = new Rig(1, "");

    @Test
    void aFenceIsWhatThePodUsesAndTheHeadroomLessTheReserve() {
        rig.pod("a", 1000);
        rig.pod("b", 3000);

        assertThat(rig.run(1).fenceMebibytes("a")).isEqualTo(1000 + (6000 - 30 - 800));
    }

    @Test
    void itIsNeverUnderTheRequest() {
        rig.pod("a", 1000).requests(5000 * MIB);
        rig.pod("b", 8500);

        assertThat(rig.run(1).fenceMebibytes("a")).isEqualTo(5000);
    }

    @ParameterizedTest
    @CsvSource({"5000, 1, 1500", "5000, 0, 0", "3400, 1, 400", "0, 1, 0"})
    void cacheThatAnotherPodKeepsHotWithinItsRequestIsNotLent(long request, double activeShare, long keptBack) {
        rig.node.cache(0, 1500 * MIB);
        rig.pod("a", 1000);
        rig.pod("db", 3000).requests(request * MIB).caches(1500 * MIB, activeShare);

        assertThat(rig.run(1).fenceMebibytes("a")).isEqualTo(6170 - keptBack);
        assertThat(rig.fence("db").roomBytes())
                .as("its own cache does not count against it")
                .isEqualTo(5170 * MIB);
    }

    @Test
    void aBoundPodHasItsNumaNodesRoomAndAnUnboundOneTheMachines() {
        rig = new Rig(3, "");
        rig.pod("one", 1000).boundTo(0);
        rig.pod("two", 1000).boundTo(0, 1);
        rig.pod("each", 1000).boundTo(0, 1, 2);
        rig.pod("free", 1000).cpusOn(0);
        rig.run(1);

        assertThat(List.of("one", "two", "each", "free"))
                .map(name -> rig.fence(name).roomBytes() / MIB)
                .containsExactly(5170L, 15_140L, 5170L, 25_110L);
    }

    @Test
    void thePodsLimitHugePagesTheHostAndSwapAllMoveIt() {
        rig.pod("a", 1000);
        rig.node.hugePages(2000 * MIB).hostHolds(0, 500 * MIB);
        assertThat(rig.run(1).fenceMebibytes("a")).isEqualTo(6670);

        rig.node.swap(300 * MIB).pod("b").holds(0, 1000 * MIB).swapped(0, GIB);
        assertThat(rig.run(1).fenceMebibytes("a")).isEqualTo(5970);

        rig.node.podsLimit(4000 * MIB);
        assertThat(rig.run(1).fenceMebibytes("a")).isEqualTo(2500);
        assertThat(rig.fence("a").room().id()).isEqualTo(ScopeId.PODS_LIMIT);
    }

    @Test
    void aStatedKubeletThresholdPutsTheFenceBeforeTheKubeletsEviction() {
        rig = new Rig(1, "kubeletEvictionThreshold: 600Mi");
        rig.node.cache(0, 2000 * MIB);
        rig.pod("a", 1000);

        rig.take(Records.edited(
                rig.node.sample(true),
                Sample.class,
                json -> json.withObject("/machine").put("inactiveCacheBytes", 500 * MIB)));

        assertThat(rig.fenceMebibytes("a")).isEqualTo(1000 + (7000 + 500) - 600 - 800);
    }

    @Test
    void withNoRoomOnlyThePodThatGrowsPassesAndTheOthersKeepTheirSizes() {
        ModelPod leaker = rig.pod("leaker", 4000);
        rig.pod("flat", 5000);

        rig.through(leaker, 4100, 4190);
        assertThat(rig.fence("leaker").passed()).isFalse();
        rig.through(leaker, 4600);

        assertThat(rig.fences.byUid().values())
                .filteredOn(Fence::passed)
                .extracting(fence -> fence.pod().facts().name())
                .containsExactly("leaker");
        assertThat(List.of(rig.fenceMebibytes("leaker"), rig.fenceMebibytes("flat")))
                .containsExactly(4200L, 5100L);
    }

    @Test
    void manySmallPodsThatUseUpTheSlackTogetherPassTogether() {
        rig.pod("flat", 9100);
        IntStream.range(0, 20).forEach(i -> rig.pod("job" + i, 0).grows(MIB));

        assertThat(rig.run(8).held()).isEmpty();
        assertThat(rig.run(1).held()).hasSize(20).doesNotContain("flat");
    }

    @Test
    void nothingIsLentWhileAPodWithinItsRequestRefaultsOnAFullScope() {
        rig.node.cache(0, 10_000 * MIB);
        rig.pod("a", 5000);
        ModelPod db = rig.pod("db", 1000).requests(4000 * MIB).refaults(100 * MIB, true);
        assertThat(rig.run(3).fence("a").roomBytes())
                .as("its own limit explains these")
                .isPositive();

        db.refaults(100 * MIB, false);

        assertThat(rig.run(2).fence("a").roomBytes()).isZero();
    }

    @Property(seed = "23", tries = 100)
    void aPodThatDoesNotGrowIsNeverPastItsFence(@ForAll long seed) {
        Random random = new Random(seed);
        Rig own = new Rig(2, "");
        for (int i = 0; i < 6; i++) {
            ModelPod pod = own.pod((i < 3 ? "flat" : "grower") + i, random.nextInt(1500))
                    .requests(random.nextInt(1000) * MIB)
                    .grows(i < 3 ? 0 : random.nextInt(400) * MIB);
            if (random.nextBoolean()) {
                pod.boundTo(0);
            }
        }
        for (int second = 0; second < 50; second++) {
            assertThat(own.run(1).held()).noneMatch(name -> name.startsWith("flat"));
            assertThat(own.fences.byUid().values()).allMatch(fence -> fence.bytes() >= Fence.owedBytes(fence.pod()));
        }
    }

    @ParameterizedTest
    @CsvSource({"2000, 0", "1900, 100", "0, 256"})
    void theHostsOwnActiveCacheIsNotLentUpToWhatItsDaemonsNeed(long inactive, long keptBack) {
        rig.node.cache(0, 2000 * MIB);
        rig.pod("a", 1000);

        rig.take(Records.edited(
                rig.node.sample(true),
                Sample.class,
                json -> json.withObject("/machine").put("inactiveCacheBytes", inactive * MIB)));

        assertThat(rig.fenceMebibytes("a")).isEqualTo(9170 - keptBack);
    }
}
