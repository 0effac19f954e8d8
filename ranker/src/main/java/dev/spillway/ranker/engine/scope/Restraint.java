package dev.spillway.ranker.engine.scope;

import dev.spillway.model.Rule;
import dev.spillway.model.ScopeId;
import org.jspecify.annotations.Nullable;

/** Why the engine did not ask for an eviction. With no rule, it concerns the whole sample. */
public record Restraint(
        @Nullable Integer numaNode,
        boolean podsLimit,
        @Nullable Rule rule,
        Reason reason) {
    /** The reasons, each with its wording for an operator. */
    public enum Reason {
        IMPOSSIBLE_READING("the sample held an impossible reading and was rejected"),
        DUPLICATE("the sample was a duplicate or out of order"),
        NO_POD_SECTION("some samples had no reading of the pods, which is normal for nine in ten on a calm node"),
        LATE_SAMPLE("the sample arrived late"),
        UNSUPPORTED("the kernel does not give the readings that this rule needs"),
        DISABLED("the policy switches this rule off"),
        ENOUGH_HEADROOM("there was plenty of headroom"),
        NOBODY_AT_FENCE("no pod had reached its fence"),
        GROWTH_BOUNDED("what pods were taking within their requests would not use up the headroom in a grace period"),
        NOBODY_NEEDS_MORE("no pod was bound to this NUMA node"),
        NOT_FULL("so much memory was free that the kernel was not reclaiming any"),
        FEW_REFAULTS("pods were not re-reading files fast enough, or for long enough"),
        REFAULTS_EXPLAINED(
                "the refaults had only just begun, or came from pods at their own limit, unbound, or using more than their request"),
        VICTIM_TERMINATING("a terminating pod was about to free enough"),
        BACKING_OFF("an earlier decision on this shortage was still recent"),
        OTHER_SCOPE("the same shortage was being handled in another scope"),
        REMEDY_AT_WORK("a pod had only just reached its fence or had stopped there, or a pod was being moved"),
        BROKEN_CHAIN("the sample gave its pods as changes to an earlier one, which is missing");

        private final String text;

        Reason(String text) {
            this.text = text;
        }

        public String text() {
            return text;
        }
    }

    public static Restraint ofNode(Reason reason) {
        return new Restraint(null, false, null, reason);
    }

    public static Restraint of(ScopeId scope, Rule rule, Reason reason) {
        return new Restraint(scope.numaNode(), scope.podsLimit(), rule, reason);
    }
}
