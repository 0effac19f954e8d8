package dev.spillway.actuator.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.actuator.eviction.MemoryJournal;
import dev.spillway.model.Order;
import dev.spillway.model.Outcome;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.policy.Guards;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemedyLedgerTest {
    private final MemoryJournal journal = new MemoryJournal(0);

    private Order record(String uid, Result result) {
        Order order = new Order(uid, RemedyKind.MOVE, 0, List.of(1), 0, "d", journal.nowMillis() + 1, 1);
        journal.append(new Outcome(
                "d", "d", "node", 0, result, false, null, null, false, false, 0, null, "", null, order, null));
        return order;
    }

    @Test
    void aRemedyIsForgottenADayAfterItsEndThoughAnOlderOneIsStillRenewed() {
        record("renewed", Result.MOVED);
        record("ended", Result.MOVED);
        Order ended = record("ended", Result.RELEASED);
        journal.advance(Guards.LONGEST_MEMORY);
        record("renewed", Result.MOVED);
        RemedyLedger ledger = journal.ledger().remedies();
        assertThat(ledger.standing(ended, false, journal.nowMillis())).isEqualTo(RemedyLedger.Standing.RELEASED);

        journal.advance(Duration.ofSeconds(1));
        Order renewed = record("renewed", Result.MOVED);
        assertThat(ledger.standing(ended, false, journal.nowMillis())).isEqualTo(RemedyLedger.Standing.NEW);
        assertThat(ledger.standing(renewed, false, journal.nowMillis())).isEqualTo(RemedyLedger.Standing.IN_FORCE);
    }
}
