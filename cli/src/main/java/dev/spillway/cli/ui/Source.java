package dev.spillway.cli.ui;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.TraceHistory;
import org.jspecify.annotations.Nullable;

/**
 * Where a page's data comes from, and how fresh it is.
 *
 * @param nowMillis the present while the data is live, and otherwise the time of the newest record
 * @param evicts whether the actuator was started with --enforce, if the page's server was told
 */
record Source(
        State state,
        String detail,
        long nowMillis,
        @Nullable Boolean evicts) {
    enum State {
        LIVE,
        CATCHING_UP,
        LOST,
        /** A bundle, or a range of the topics. */
        STORED,
        /** A trace, whose clock starts at zero, and on which nothing acted. */
        RECORDING
    }

    static Source stored(History history, FleetState fleet, String detail) {
        return new Source(
                history instanceof TraceHistory ? State.RECORDING : State.STORED, detail, fleet.newestMillis(), null);
    }

    /** While records are missing or late, a node that seems silent may not be. */
    boolean findsSilent(NodeNow node) {
        return state != State.CATCHING_UP && state != State.LOST && node.isSilentAt(nowMillis);
    }
}
