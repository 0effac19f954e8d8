package dev.spillway.actuator.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ConfirmationTest extends ExecutorRig {
    @Test
    void anUnconfirmedDecisionEvictsNobodyAndCountsTowardsNoBreaker() {
        confirmation = (node, bootId) -> Optional.of("not its key");

        assertThat(outcomes(decision(cause(pod("a")))))
                .singleElement()
                .extracting(Outcome::result, Outcome::detail)
                .containsExactly(Result.UNCONFIRMED, "not its key");
        assertThat(cluster.requests).isEmpty();
        assertThat(journal.ledger().snapshot(Long.MAX_VALUE, "elsewhere", 0).pressedNodes())
                .isOne();
    }

    @Test
    void aLeaseThatCannotBeReadConfirmsNothing() {
        confirmation = (node, bootId) -> {
            throw new Cluster.UnreadableException("away", false);
        };

        assertThat(results(decision(cause(pod("a"))))).containsExactly(Result.API_UNAVAILABLE);
        assertThat(cluster.requests).isEmpty();
    }
}
