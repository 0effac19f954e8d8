package dev.spillway.ranker.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Records;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class PartitionJudgeTest {
    private static final PolicySet DEFAULT = PolicyFiles.load("default");
    private static final PolicySet LENIENT =
            PolicyFiles.parse("{runningOut: {enabled: false}, stuck: {enabled: false}}", "test");
    private static final int END = 24;

    private final MemoryLog log = new MemoryLog();
    private final ModelNode node = MemoryLog.leaking("n");

    @BeforeEach
    void leak() {
        log.sample(END, node);
    }

    /** A new owner judges from one offset up to another, and logs what it decides. */
    private PartitionJudge own(PolicySet policy, int from, int to) {
        PartitionJudge judge = new PartitionJudge(log, log.samples.get(from), policy);
        judge(judge, policy, from, to);
        return judge;
    }

    private void judge(PartitionJudge judge, PolicySet policy, int from, int to) {
        log.samples
                .subList(from, to)
                .forEach(sample ->
                        log.decisions.addAll(judge.judge(sample, policy).decisions()));
    }

    /** The evictions of one owner that is never disturbed. It leaves the decisions topic empty. */
    private List<Decision> undisturbed() {
        own(DEFAULT, 0, END);
        List<Decision> evictions = log.of(Kind.EVICT);
        assertThat(evictions).hasSizeGreaterThan(1);
        log.decisions.clear();
        return evictions;
    }

    private static int offsetOf(Decision decision) {
        return (int) decision.origin().offset();
    }

    private List<String> declared() {
        return log.of(Kind.POLICY).stream()
                .map(record -> offsetOf(record) + " " + record.origin().policyHash())
                .toList();
    }

    @Test
    void aNewOwnerAtAnyOffsetDecidesAsAnUndisturbedOneWould() {
        List<Decision> expected = undisturbed();
        for (int handover = 1; handover < END; handover++) {
            log.decisions.clear();
            own(DEFAULT, 0, handover);
            own(DEFAULT, handover, END);

            assertThat(log.of(Kind.EVICT)).as("handed over at %d", handover).isEqualTo(expected);
        }
    }

    @Test
    void decisionsLoggedBeyondTheCommittedOffsetAreNotRepeated() {
        List<Decision> expected = undisturbed();
        for (int committed = 0; committed < END; committed++) {
            log.decisions.clear();
            own(DEFAULT, 0, END);
            own(DEFAULT, committed, END);

            assertThat(log.of(Kind.EVICT)).as("committed to %d", committed).isEqualTo(expected);
        }
    }

    @Test
    void anEarlierOwnersPolicyIsInheritedThroughItsLastDecisionAndThenReplaced() {
        List<Decision> expected = undisturbed();
        int lastLogged = offsetOf(expected.get(1));
        own(DEFAULT, 0, lastLogged + 1);
        // Its first eviction never reached the broker.
        log.decisions.remove(expected.get(0));
        own(LENIENT, 2, END);

        assertThat(log.of(Kind.EVICT)).containsExactly(expected.get(1), expected.get(0));
        assertThat(declared()).containsExactly("0 " + DEFAULT.hash(), (lastLogged + 1) + " " + LENIENT.hash());
    }

    @Test
    void aReloadedPolicyIsDeclaredBeforeItsFirstDecision() {
        judge(own(LENIENT, 0, 10), DEFAULT, 10, 11);

        assertThat(log.decisions)
                .extracting(
                        Decision::kind,
                        PartitionJudgeTest::offsetOf,
                        decision -> decision.origin().policyHash())
                .containsExactly(
                        tuple(Kind.POLICY, 0, LENIENT.hash()),
                        tuple(Kind.POLICY, 10, DEFAULT.hash()),
                        tuple(Kind.EVICT, 10, DEFAULT.hash()));
    }

    @Test
    void anUnchangedPolicyIsDeclaredAgainEveryHalfHour() {
        long dueMillis =
                log.samples.get(0).timeMillis() + Duration.ofMinutes(30).toMillis();
        PartitionJudge judge = own(DEFAULT, 0, 1);
        judge.judge(new Logged<>(0, 1, dueMillis - 1, log.samples.get(1).value()), DEFAULT);
        judge.judge(new Logged<>(0, 2, dueMillis, log.samples.get(2).value()), DEFAULT);

        assertThat(declared()).containsExactly("0 " + DEFAULT.hash(), "2 " + DEFAULT.hash());
    }

    static Stream<Consumer<ObjectNode>> unusableRecords() {
        return Stream.of(
                json -> json.put("policyText", "keyOfALaterRelease: true"),
                json -> json.withObject("origin").put("engineVersion", Engine.VERSION + 1));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("unusableRecords")
    void aRecordedPolicyThatIsUnreadableOrOfAnotherEngineGivesWayToTheOwnOne(Consumer<ObjectNode> change) {
        List<Decision> expected = undisturbed();
        log.declare(Records.edited(Engine.policyRecord(LENIENT, log.samples.get(0)), Decision.class, change));
        log.declare(Records.edited(Engine.policyRecord(LENIENT, log.samples.get(20)), Decision.class, change));
        own(DEFAULT, 3, END);

        assertThat(declared()).endsWith("3 " + DEFAULT.hash());
        assertThat(log.of(Kind.EVICT)).isEqualTo(expected);
    }

    @Test
    void aSampleThatIsDeliveredAgainIsRecognisedAndDecidesNothing() {
        int offset = offsetOf(undisturbed().get(0));
        PartitionJudge judge = own(DEFAULT, 0, offset + 1);

        assertThat(judge.isBefore(log.samples.get(offset + 1))).isTrue();
        assertThat(judge.isBefore(log.samples.get(offset))).isFalse();
        assertThat(judge.isBefore(log.samples.get(0))).isFalse();
        assertThat(judge.judge(log.samples.get(offset), DEFAULT).decisions()).isEmpty();
    }

    @Test
    void recordsFromBeforeTheSamplesTopicWasCreatedAgainLendNoPolicy() {
        List<Decision> expected = undisturbed();
        long earlierMillis = log.samples.get(0).timeMillis() - 1;
        log.declare(Engine.policyRecord(LENIENT, new Logged<>(0, 0, earlierMillis, "")));
        log.declare(Engine.policyRecord(LENIENT, new Logged<>(0, 5_000, earlierMillis, "")));
        own(DEFAULT, 0, END);

        assertThat(declared()).endsWith("0 " + DEFAULT.hash());
        assertThat(log.of(Kind.EVICT)).isEqualTo(expected);
    }

    @Test
    void recordsOfAnotherPartitionLendNoPolicy() {
        List<Decision> expected = undisturbed();
        for (Logged<Sample> sample : log.samples) {
            log.declare(Engine.policyRecord(LENIENT, new Logged<>(1, sample.offset(), sample.timeMillis(), "")));
        }
        own(DEFAULT, 0, END);

        assertThat(log.of(Kind.EVICT)).isEqualTo(expected);
    }
}
