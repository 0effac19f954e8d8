package dev.spillway.lab.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.guest.Neighbours;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StandingTest {
    private static Run run(List<String> killed, double webSpeed, double stallSeconds, Run.Ending ending) {
        return new Run(
                Arm.KUBELET, Contest.ALL.get(0), killed, Map.of("db", 1.0, "web", webSpeed), stallSeconds, ending, 0);
    }

    @Test
    void killsAreCountedApartByWhetherAnythingLeaked() {
        assertThat(Standing.of(List.of(
                        run(List.of("web"), 0.5, 2, Run.Ending.KILLED),
                        run(List.of(), 1, 0, Run.Ending.CLEAN),
                        run(List.of("jvm", "memcached"), 0.1, 3, Run.Ending.NO_CAUSE))))
                .isEqualTo(new Standing(1, 2, 0.1, 0.75, 3, 1, 2));
    }

    @Test
    void oneWorseColumnLosesUnlessTheLabCannotTellTheDifference() {
        Standing peer = new Standing(0, 0, 1, 1, 0, 3, 6);

        assertThat(new Standing(0, 0, 1, 0.995, 0.25, 3, 6).isNoWorseThan(peer)).isTrue();
        assertThat(List.of(
                        new Standing(1, 0, 1, 1, 0, 6, 6),
                        new Standing(0, 0, 0.9, 1, 0, 6, 6),
                        new Standing(0, 1, 1, 1, 0, 6, 6),
                        new Standing(0, 0, 1, 0.98, 0, 6, 6),
                        new Standing(0, 0, 1, 1, 0.5, 6, 6),
                        new Standing(0, 0, 1, 1, 0, 2, 6)))
                .noneMatch(own -> own.isNoWorseThan(peer));
    }

    @Test
    void densityCountsFromThePodsThatTheirLimitsAllow() {
        int offeredMebibytes = 2_820;
        ToIntFunction<Integer> limits =
                pods -> Stream.concat(Neighbours.ALL.stream(), Density.of(pods, 0).pods().stream())
                        .mapToInt(pod -> Math.max(pod.requestMebibytes(), pod.limitMebibytes()))
                        .sum();

        assertThat(limits.applyAsInt(Density.PODS_BY_LIMITS)).isLessThanOrEqualTo(offeredMebibytes);
        assertThat(limits.applyAsInt(Density.PODS_BY_LIMITS + 1)).isGreaterThan(offeredMebibytes);
        assertThat(2 * Density.TARGET_PODS).isEqualTo(3 * Density.PODS_BY_LIMITS);
    }
}
