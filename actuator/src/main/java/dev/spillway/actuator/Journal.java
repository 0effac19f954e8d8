package dev.spillway.actuator;

import dev.spillway.actuator.guard.Ledger;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import java.time.Duration;

/** The outcomes topic, with the broker's clock. */
public interface Journal {
    /** Returns once the record is durable and the ledger has read up to it. */
    Logged<Outcome> append(Outcome outcome);

    Ledger ledger();

    /** The broker's time, as well as it is known. */
    long nowMillis();

    /** For measuring intervals, since each append may correct {@link #nowMillis} in either direction. */
    default long steadyMillis() {
        return nowMillis();
    }

    void sleep(Duration time);
}
