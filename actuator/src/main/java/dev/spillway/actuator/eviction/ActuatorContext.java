package dev.spillway.actuator.eviction;

import dev.spillway.actuator.guard.Refusal;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.model.Outcome;
import dev.spillway.policy.PolicySet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every decision is carried out with.
 *
 * @param enforce false for dry-run everywhere
 */
public record ActuatorContext(
        Cluster cluster,
        Journal journal,
        Fleet fleet,
        Supplier<PolicySet> policy,
        boolean enforce,
        Announcer announcer,
        Confirmation confirmation) {
    /** One that trusts every sample, and whose dry runs write no Events. */
    public ActuatorContext(Cluster cluster, Journal journal, Fleet fleet, Supplier<PolicySet> policy, boolean enforce) {
        this(cluster, journal, fleet, policy, enforce, new Announcer(cluster, false), Confirmation.TRUSTING);
    }

    /** Records the outcome that ends a decision before any of its pods is tried. */
    Outcome refuseWhole(String decisionId, String episodeId, String node, @Nullable Integer numaNode, Refusal refusal) {
        Outcome outcome = journal.append(new Outcome(
                        decisionId,
                        episodeId,
                        node,
                        numaNode,
                        refusal.result(),
                        !enforce,
                        null,
                        null,
                        true,
                        false,
                        0,
                        null,
                        refusal.detail(),
                        null,
                        null,
                        null))
                .value();
        announcer.tellNode(outcome, journal.nowMillis());
        return outcome;
    }
}
