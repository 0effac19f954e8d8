package dev.spillway.fences;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Sample;
import dev.spillway.testkit.ModelPod;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActivityTest {
    private final Rig rig = new Rig(1, "");
    private final ModelPod pod = rig.pod("a", 1000);
    private final Activity first = Activity.of(rig.node.sample(true).pods().get(0), rig.node.uptimeMillis());

    private Activity after(long millis) {
        rig.node.advance(millis);
        Sample sample = rig.node.sample(true);
        return first.next(sample.pods().get(0), sample);
    }

    @ParameterizedTest
    @CsvSource({"2000, false, 8", "2000, true, 0", "899, false, 0"})
    void refaultsAreMeasuredOverAboutASecondUnlessThePodsOwnLimitExplainsThem(long millis, boolean atLimit, long rate) {
        pod.refaults(8 * MIB, atLimit);

        assertThat(after(millis).refaultBytesPerSecond()).isEqualTo(rate * MIB);
    }

    @ParameterizedTest
    @CsvSource({"0.2, 2000", "0.05, 0"})
    void aPodThatWaitsATenthOfTheTimeIsStillAsking(double stallShare, long askedAfterMillis) {
        pod.stalls(stallShare);

        assertThat(after(2000).askedMillis() - first.askedMillis()).isEqualTo(askedAfterMillis);
    }
}
