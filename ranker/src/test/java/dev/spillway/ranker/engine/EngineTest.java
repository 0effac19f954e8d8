package dev.spillway.ranker.engine;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.scope.Restraint;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Records;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineTest {

    private static final PolicySet DEFAULT = PolicyFiles.parse("extends: default", "policy");

    private final ModelNode node = new ModelNode("n", 1, 64 * GIB);

    private Logged<Sample> next(long delayMillis, boolean withPods) {
        node.advance(1000);
        return new Logged<>(0, 0, node.uptimeMillis() + delayMillis, node.sample(withPods));
    }

    private static List<Restraint.Reason> reasons(NodeState state, Logged<Sample> sample) {
        return Engine.step(DEFAULT, state, sample).restraints().stream()
                .map(Restraint::reason)
                .toList();
    }

    @Test
    void aDuplicateALateSampleAndOneWithoutPodsAreNotJudged() {
        Logged<Sample> first = next(0, true);
        NodeState state = Engine.observe(DEFAULT, NodeState.EMPTY, first);
        assertThat(reasons(state, first)).containsExactly(Restraint.Reason.DUPLICATE);
        assertThat(Engine.observe(DEFAULT, state, first)).isSameAs(state);
        assertThat(reasons(state, next(0, false))).containsExactly(Restraint.Reason.NO_POD_SECTION);
        assertThat(reasons(state, next(5001, true))).containsExactly(Restraint.Reason.LATE_SAMPLE);
        assertThat(reasons(state, next(4999, true))).contains(Restraint.Reason.ENOUGH_HEADROOM);
    }

    @Test
    void aScopeWithUnknownHeadroomIsNotJudged() {
        Sample sample = Records.edited(
                node.sample(true),
                Sample.class,
                json -> json.withObject("/numaNodes/0").putNull("cacheBytes"));
        assertThat(reasons(NodeState.EMPTY, new Logged<>(0, 0, 0, sample)))
                .containsExactly(Restraint.Reason.UNSUPPORTED);
    }

    @ParameterizedTest
    @CsvSource({"extends: default, 80", "extends: katalyst, 290", "katalyst: {numaWatermark: {enabled: true}}, 105"})
    void theWarmUpCoversTheWindowAndKatalystsPolls(String policy, long seconds) {
        assertThat(Engine.wholeWarmUp(PolicyFiles.parse(policy, "policy"))).hasSeconds(seconds);
    }

    @Test
    void aStateAndAnEvictionAreSpentAfter65Minutes() {
        Logged<Sample> sample = next(0, true);
        NodeState state = Engine.observe(DEFAULT, NodeState.EMPTY, sample);
        Decision eviction = Records.evict("id", "n", sample.timeMillis());
        long endMillis = sample.timeMillis() + 65 * 60_000;
        assertThat(List.of(endMillis, endMillis + 1))
                .extracting(state::isSpent, millis -> Engine.bearsOn(eviction, millis))
                .containsExactly(tuple(false, true), tuple(true, false));
    }

    @Test
    void everyReleasedVersionIsKnownAndNoLaterOne() {
        assertThat(List.of(0, 1, Engine.VERSION, Engine.VERSION + 1))
                .map(Engine::isKnownVersion)
                .containsExactly(false, true, true, false);
    }

    @Test
    void aPolicyRecordCarriesThePolicysText() {
        assertThat(Engine.policyRecord(DEFAULT, next(0, true)))
                .extracting(Decision::kind, Decision::policyText)
                .containsExactly(Kind.POLICY, DEFAULT.text());
    }

    @Test
    void anOomKillIsRecordedEvenWithoutAPodSection() {
        NodeState state = Engine.observe(DEFAULT, NodeState.EMPTY, next(0, true));
        node.oomKill();
        assertThat(Engine.step(DEFAULT, state, next(0, false)).decisions())
                .extracting(Decision::kind)
                .containsExactly(Kind.OOM_KILL);
    }
}
