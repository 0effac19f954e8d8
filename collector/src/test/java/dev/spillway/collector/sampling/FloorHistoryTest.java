package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.model.Growth;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FloorHistoryTest {
    @TempDir
    Path folder;

    private static Growth after(int minutes, IntToDoubleFunction gibibytes) {
        FloorHistory history = new FloorHistory();
        IntStream.rangeClosed(0, minutes)
                .forEach(minute -> history.add(minute * 60_000L, (long) (gibibytes.applyAsDouble(minute) * GIB)));
        return history.growth();
    }

    private static double daily(int minute) {
        return 5 - 4 * Math.cos(2 * Math.PI * minute / 1440);
    }

    @ParameterizedTest
    @CsvSource({"25, 20", "300, 240", "1000, 840", "3100, 2880"})
    void aLeakIsSeenForAsLongAsItHasLasted(int minutes, long seenMinutes) {
        Growth growth = after(minutes, minute -> minute / 60.0);
        assertThat(growth.steadyMinutes()).isEqualTo(seenMinutes);
        assertThat(growth.steadyBytesPerHour()).isCloseTo(GIB, within(MIB));
    }

    @Test
    void aLeakIsFoundUnderADailyCycleWhileThatIsFalling() {
        assertThat(after(2 * 1440 + 1080, minute -> daily(minute) + minute / 600.0)
                        .steadyBytesPerHour())
                .isCloseTo(GIB / 10, within(MIB));
    }

    @Test
    void aStepAWarmUpAndTheSecondMorningOfACycleAreNoLeak() {
        assertThat(after(200, minute -> minute < 150 ? 1 : 9).steadyBytesPerHour())
                .isZero();
        assertThat(after(3100, minute -> minute < 1700 ? 1 : 9).steadyBytesPerHour())
                .isZero();
        assertThat(after(60, minute -> 9 - 8 * Math.exp(-minute / 30.0)).steadyBytesPerHour())
                .isZero();
        assertThat(after(1440 + 400, FloorHistoryTest::daily).steadyBytesPerHour())
                .isZero();
    }

    private Growth sample(FloorStore floors, FakeRoot root, int fromMinute, int toMinute) {
        Sampler sampler = new Sampler(
                "n",
                PodSource.fixed(List.of(Pods.named("a", "aa-11", "n").build())),
                null,
                null,
                floors,
                RemedyState.ASSUMED,
                () -> PolicyFiles.load("default"));
        Growth growth = null;
        for (int minute = fromMinute; minute <= toMinute; minute++) {
            root.write("proc/uptime", 60 * minute + " 0")
                    .write("sys/fs/cgroup/kubepods/podaa-11/memory.stat", "anon " + minute * MIB);
            growth = sampler.next(root.files(), 0).pods().get(0).growth();
        }
        return growth;
    }

    private FloorStore restarted() {
        FloorStore floors = new FloorStore();
        floors.load(folder);
        return floors;
    }

    @Test
    void aRestartedCollectorKnowsTheLeakAtOnceUnlessTheNodeRebootedOrTheFileIsDamaged() {
        FakeRoot root = new FakeRoot(folder).pod("kubepods/podaa-11").write("proc/sys/kernel/random/boot_id", "first");
        FloorStore floors = new FloorStore();
        sample(floors, root, 0, 100);
        floors.save(folder);

        assertThat(sample(restarted(), root, 103, 103))
                .extracting(Growth::steadyBytesPerHour, Growth::oneHourBytes)
                .containsExactly(60 * MIB, 60 * MIB);
        assertThat(sample(restarted(), root.write("proc/sys/kernel/random/boot_id", "second"), 103, 103)
                        .oneHourBytes())
                .isNull();
        root.write("proc/sys/kernel/random/boot_id", "first").write("spillway-floors.json", "{\"histo");
        assertThat(sample(restarted(), root, 103, 103).oneHourBytes()).isNull();
    }
}
