package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Records;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoomsTest {
    private final Rig rig = new Rig(3, "");

    private Room room(ScopeId id) {
        return rig.fences.rooms().stream()
                .filter(room -> room.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theMachineIsTheSumOfItsNumaNodes() {
        rig.pod("a", 1000);
        rig.run(1);

        assertThat(room(ScopeId.MACHINE))
                .extracting(Room::sizeBytes, Room::freeBytes, Room::watermarkBytes)
                .containsExactly(30_000 * MIB, 29_000 * MIB, 120 * MIB);
    }

    @Test
    void whatIsFreeUnderThePodsLimitIsWhatTheyDoNotUse() {
        rig.pod("a", 1000);
        rig.node.podsLimit(5000 * MIB);
        rig.run(1);

        assertThat(room(ScopeId.PODS_LIMIT).freeBytes()).isEqualTo(4000 * MIB);
    }

    @Test
    void aSetOfNumaNodesIsAScopeOnceUnlessItIsTheWholeMachine() {
        rig.pod("a", 100).boundTo(0, 1);
        rig.pod("b", 100).boundTo(0, 1);
        rig.pod("c", 100).boundTo(0, 1, 2);
        rig.pod("d", 100).boundTo(0, 7);

        assertThat(rig.run(1).fences.rooms())
                .map(Room::numaNodes)
                .containsExactly(List.of(0), List.of(1), List.of(2), List.of(0, 1), List.of(0, 1, 2));
    }

    @ParameterizedTest
    @CsvSource({"false, 2", "true, 3"})
    void aDevicesMemoryIsLentOnlyIfThePolicySaysSo(boolean included, int numaNodes) {
        Sample sample = Records.edited(
                rig.node.sample(true),
                Sample.class,
                json -> json.withObject("/numaNodes/2").put("deviceMemory", true));

        assertThat(Rooms.of(
                        sample,
                        List.of(),
                        PolicyFiles.parse("includeDeviceMemory: " + included, "policy")
                                .base()))
                .filteredOn(Room::isNuma)
                .hasSize(numaNodes);
    }

    @Test
    void thePodsActiveCacheIsNotTakenForTheHosts() {
        rig.node.cache(0, 1000 * MIB);
        rig.pod("a", 1000).caches(400 * MIB, 0.75);
        rig.take(Records.edited(
                rig.node.sample(true),
                Sample.class,
                json -> json.withObject("/machine").put("inactiveCacheBytes", 600 * MIB)));

        assertThat(room(ScopeId.MACHINE).claims().hotCacheBytes()).isEqualTo(100 * MIB);
    }
}
