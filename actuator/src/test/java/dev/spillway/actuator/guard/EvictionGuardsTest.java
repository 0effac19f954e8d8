package dev.spillway.actuator.guard;

import static dev.spillway.actuator.guard.Step.ref;
import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.model.Candidate;
import dev.spillway.model.Decision;
import dev.spillway.model.PassReason;
import dev.spillway.model.PassedOver;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Units;
import dev.spillway.policy.Policy;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Records;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class EvictionGuardsTest {
    private static final Policy DEFAULT = policy("{}");
    private static final PodRef POD = new PodRef("pod", "apps", "pod", "Deployment/web");

    private final MemoryJournal journal = new MemoryJournal(1_000_000);
    private final Map<String, Long> credits = new HashMap<>();
    private Policy policy = DEFAULT;
    private Consumer<ObjectNode> edit = json -> {};
    private List<Candidate> candidates = List.of(Records.candidate(POD, true));
    private boolean dryRun;
    private int replicas;

    private static Policy policy(String yaml) {
        return PolicyFiles.parse(yaml, "test").base();
    }

    /** For the decision "d" in the episode "d", from a sample of this moment. */
    private EvictionGuards guards() {
        Decision decision = Records.evict("d", "node", journal.nowMillis(), candidates.toArray(Candidate[]::new));
        return new EvictionGuards(
                policy,
                Records.edited(decision, Decision.class, edit),
                journal.ledger().snapshot(Long.MAX_VALUE, "node", 0),
                credits,
                dryRun,
                journal.nowMillis());
    }

    private Optional<Refusal> refusal() {
        return guards().refusal(POD, 100);
    }

    private Step replica(String namespace, String workload) {
        String name = "replica-" + replicas++;
        return Step.of(new PodRef(name, namespace, name, workload)).decision("for-" + name);
    }

    private void pass(long millis) {
        journal.advance(Duration.ofMillis(millis));
    }

    private void rankerPassesOver(String pod, PassReason reason) {
        edit = json -> json.putArray("passedOver")
                .addPOJO(new PassedOver(ref("unrelated"), PassReason.TERMINATING, ""))
                .addPOJO(new PassedOver(ref(pod), reason, ""));
    }

    @Test
    void withNoEarlierClaimAPodMayGo() {
        assertThat(refusal()).isEmpty();
    }

    @Test
    void theReliefOfADecisionsOwnClaimsAndCreditsAddsUpToCoverIt() {
        Step.of(ref("a")).decision("d").relieves(GIB / 2).evict(journal);
        pass(20_000);
        credits.put("b", GIB / 2 - 1);
        assertThat(refusal()).isEmpty();

        credits.put("b", GIB / 2);
        assertThat(refusal())
                .contains(new Refusal(Result.ALREADY_COVERED, "earlier evictions cover this shortage", true));
    }

    @Test
    void aPodThatIsBothClaimedAndCreditedCountsOnceWithItsLargerRelief() {
        Step.of(ref("a")).decision("d").relieves(GIB / 2).evict(journal);
        credits.put("a", GIB - 1);
        assertThat(guards().isShortageCovered()).isFalse();

        credits.put("b", 1L);
        assertThat(guards().isShortageCovered()).isTrue();
    }

    @Test
    void theMostVictimsCoverAShortageWhateverTheyFree() {
        credits.putAll(Map.of("a", 1L, "b", 1L));
        assertThat(guards().isShortageCovered()).isFalse();

        credits.put("c", 1L);
        assertThat(guards().isShortageCovered()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"node, 0, 0, true", "node, , 0, true", "node, 1, , true", "node, 1, 0, false", "other, 0, 0, false"})
    void anotherDecisionsClaimCoversOnlyMemoryThatItFrees(String node, Integer theirs, Integer ours, boolean covered) {
        Step.of(ref("a")).on(node).numaNode(theirs).evict(journal);
        edit = json -> json.put("numaNode", ours);

        assertThat(guards().isShortageCovered()).isEqualTo(covered);
    }

    @Test
    void anEvictionCoversSamplesOfTheNextTenSecondsThatStillListThePod() {
        Step.of(ref("a")).evict(journal);
        candidates = List.of(Records.candidate(ref("a"), true));
        pass(9_999);
        assertThat(guards().isShortageCovered()).isTrue();

        pass(1);
        assertThat(guards().isShortageCovered()).isFalse();
    }

    @Test
    void aVictimMissingFromASampleCountsAsGoneOnlyAfterTwoSeconds() {
        Step.of(ref("a")).evict(journal);
        pass(1_999);
        assertThat(guards().isShortageCovered()).isTrue();

        pass(1);
        assertThat(guards().isShortageCovered()).isFalse();
    }

    @Test
    void anUnansweredClaimCoversHoweverOldItIs() {
        Step.of(ref("a")).intend(journal);
        pass(3_600_000);

        assertThat(guards().isShortageCovered()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"TERMINATING, false", "OVERDUE, false", "RANKED_LOWER, true", "UNKNOWN_READINGS, true"})
    void aVictimStopsCoveringOnceTheRankerHasSeenItTerminating(PassReason reason, boolean covered) {
        Step.of(ref("a")).evict(journal);
        pass(5_000);
        rankerPassesOver("a", reason);

        assertThat(guards().isShortageCovered()).isEqualTo(covered);
    }

    @ParameterizedTest
    @CsvSource({"true, d, true", "true, earlier, false", "false, d, false"})
    void aDryRunClaimCoversOnlyDryRunsOfItsEpisode(boolean asDryRun, String episode, boolean covered) {
        Step.of(ref("a")).dryRun(true).episode(episode).evict(journal);
        dryRun = asDryRun;

        assertThat(guards().isShortageCovered()).isEqualTo(covered);
    }

    @ParameterizedTest
    @CsvSource({
        "false, earlier, earlier, false, true",
        "false, earlier, earlier, true, true",
        "true, d, earlier, false, true",
        "true, earlier, d, true, true",
        "true, earlier, d, false, false",
        "true, earlier, earlier, true, false"
    })
    void aPodIsClaimedOnceAndInDryRunOnceAnEpisode(
            boolean wasDryRun, String decision, String episode, boolean asDryRun, boolean refused) {
        Step.of(POD)
                .dryRun(wasDryRun)
                .decision(decision)
                .episode(episode)
                .relieves(1)
                .evict(journal);
        pass(60_000);
        dryRun = asDryRun;

        assertThat(refusal())
                .isEqualTo(Optional.of(new Refusal(
                                Result.ALREADY_COVERED, "decision " + decision + " has claimed this pod", false))
                        .filter(any -> refused));
    }

    /** Each budget, a claim that has no more in common with the pod than it takes to count, and whether it ends a decision. */
    static Stream<Arguments> budgets() {
        return Stream.of(
                Arguments.of("cluster", "other", "batch", "Job/x", true),
                Arguments.of("node", "node", "batch", "Job/x", true),
                Arguments.of("namespace", "other", "apps", "Job/x", false),
                Arguments.of("workload", "other", "apps", "Deployment/web", false));
    }

    private void allow(String budget, int evictions) {
        policy = policy("budgets: {%s: {evictions: %d, per: 100s}}".formatted(budget, evictions));
    }

    @ParameterizedTest
    @MethodSource("budgets")
    void aSpentBudgetRefusesUntilItsOldestClaimSlidesOut(
            String budget, String node, String namespace, String workload, boolean ends) {
        allow(budget, 2);
        Refusal spent = new Refusal(
                Result.BUDGET_EXCEEDED,
                "the " + budget + " budget of 2 in " + Units.seconds(100.0) + " is spent",
                ends,
                Duration.ofMillis(1));
        replica(namespace, workload).on(node).relieves(1).evict(journal);
        pass(50_000);
        assertThat(refusal()).isEmpty();

        replica(namespace, workload).on(node).relieves(1).intend(journal);
        pass(49_999);
        assertThat(refusal()).contains(spent);

        pass(1);
        assertThat(refusal()).isEmpty();

        replica(namespace, workload).on(node).relieves(1).evict(journal);
        assertThat(refusal()).map(Refusal::endsIn).contains(Duration.ofSeconds(50));
    }

    @ParameterizedTest
    @MethodSource("budgets")
    void dryRunAndEnforcementEachSpendTheirOwnBudget(String budget, String node, String namespace, String workload) {
        allow(budget, 1);
        for (boolean spentInDryRun : List.of(true, false)) {
            journal.clear();
            replica(namespace, workload)
                    .on(node)
                    .relieves(1)
                    .dryRun(spentInDryRun)
                    .evict(journal);
            dryRun = spentInDryRun;
            assertThat(refusal().map(Refusal::result)).contains(Result.BUDGET_EXCEEDED);

            dryRun = !spentInDryRun;
            assertThat(refusal()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "node, other, apps, Deployment/web",
        "namespace, node, batch, Deployment/web",
        "workload, node, apps, Job/x",
        "workload, node, batch, Deployment/web"
    })
    void aBudgetIsNotSpentByClaimsOutsideIt(String budget, String node, String namespace, String workload) {
        allow(budget, 1);
        replica(namespace, workload).on(node).relieves(1).evict(journal);

        assertThat(refusal()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cluster", "node", "namespace", "workload"})
    void aBudgetOfZeroAllowsNoEviction(String budget) {
        allow(budget, 0);

        assertThat(refusal().map(Refusal::result)).contains(Result.BUDGET_EXCEEDED);
    }

    @Test
    void podsOfOneWorkloadThatGoForOneDecisionCountAsOneTime() {
        policy = policy("{workloadBackoff: {giveUpAfter: 2}}");
        edit = json -> json.put("bytesToFree", 9 * GIB);
        replica("apps", "Deployment/web").decision("d").evict(journal);
        assertThat(refusal()).as("for the same decision").isEmpty();

        replica("apps", "Deployment/web").decision("d").evict(journal);
        edit = json -> json.put("id", "next");
        pass(20_000);
        assertThat(refusal().map(Refusal::result)).contains(Result.BACKED_OFF);
    }

    @Test
    void aWorkloadsGapDoublesUntilItIsGivenUpOnAndLaterForgotten() {
        policy = policy("{workloadBackoff: {initial: 5m, giveUpAfter: 4, forgetAfter: 1h}}");
        for (int times = 1; times <= 3; times++) {
            replica("apps", "Deployment/web").evict(journal);
            pass(List.of(300_000, 600_000, 1_200_000).get(times - 1) - 5_000);
            assertThat(refusal())
                    .contains(new Refusal(
                            Result.BACKED_OFF,
                            "Deployment/web was evicted from this node " + times + " time(s); the next may follow in "
                                    + Units.seconds(5.0),
                            false,
                            Duration.ofSeconds(5)));
            pass(5_000);
            assertThat(refusal()).isEmpty();
        }
        replica("apps", "Deployment/web").evict(journal);
        pass(1_499_999);
        assertThat(refusal())
                .contains(new Refusal(
                        Result.GAVE_UP,
                        "Deployment/web was evicted from this node 4 time(s) and keeps coming back",
                        false));

        pass(1);
        assertThat(refusal()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"9, 9, false", "10, 49, true", "10, 50, false", "11, 50, true", "10, 0, true"})
    void theBreakerOpensAtTenNodesThatAreOverAFifthOfTheFleet(int pressed, int fleet, boolean open) {
        for (int other = 1; other < pressed; other++) {
            journal.append(Step.of(ref("a")).on("node-" + other).outcome(Result.PROTECTED, null));
        }

        assertThat(guards().refusal(POD, fleet))
                .isEqualTo(Optional.of(new Refusal(
                                Result.BREAKER_OPEN, pressed + " of " + fleet + " nodes report pressure at once", true))
                        .filter(any -> open));
    }

    private void cannotRead(long offset, boolean foreign) {
        journal.ledger().addUnread(offset, new UnreadOutcomes.Entry(journal.nowMillis(), foreign, "", null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"node", "workload", "namespace", "cluster"})
    void anOutcomeThatCannotBeReadCountsOnceInEachBudgetForThatBudgetsTime(String budget) {
        policy = policy("budgets: {" + budget + ": {evictions: 2, per: 5m}}");
        cannotRead(100, false);
        cannotRead(100, false);
        assertThat(refusal()).isEmpty();

        cannotRead(101, false);
        pass(299_999);
        assertThat(refusal().orElseThrow().detail())
                .startsWith("the " + budget + " budget")
                .endsWith("counting 2 outcome(s) that this actuator cannot read");
        pass(1);
        assertThat(refusal()).isEmpty();
    }

    @Test
    void aNewerActuatorsOutcomeStopsEvictionsUntilSamplesCouldShowWhatItDid() {
        cannotRead(100, true);
        pass(29_999);
        assertThat(refusal().orElseThrow())
                .returns(Result.BUDGET_EXCEEDED, Refusal::result)
                .returns(true, Refusal::endsDecision);
        pass(1);
        assertThat(refusal()).isEmpty();
    }
}
