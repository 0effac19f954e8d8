package dev.spillway.ranker.engine.scope;

import dev.spillway.ranker.engine.window.PodTable;
import dev.spillway.ranker.engine.window.Timestamped;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** Some of the window's pod tables, newest first, along which a figure must rise for the rise to be sustained. */
final class Trend {
    private record Table(int number, long uptimeMillis, long timeMillis) implements Timestamped {}

    private final List<Table> chain;

    private Trend(List<Table> chain) {
        this.chain = chain;
    }

    /** Over the first of those spans that the tables cover. */
    static Trend over(List<PodTable> tables, long... spansMillis) {
        List<Table> numbered = new ArrayList<>(tables.size());
        tables.forEach(table -> numbered.add(new Table(numbered.size(), table.uptimeMillis(), table.timeMillis())));
        List<Table> chain = List.of();
        for (int i = 0; i < spansMillis.length && chain.isEmpty(); i++) {
            chain = Timestamped.chain(numbered, spansMillis[i]);
        }
        return new Trend(chain);
    }

    /** The number of its oldest table, or 0 when the history is too short. */
    int start() {
        return chain.isEmpty() ? 0 : chain.get(chain.size() - 1).number();
    }

    double steadyRise(IntToDoubleFunction value) {
        return Timestamped.steadyRise(chain, table -> value.applyAsDouble(table.number()));
    }

    double slowestRise(IntToDoubleFunction value) {
        return Timestamped.slowestRise(chain, table -> value.applyAsDouble(table.number()));
    }
}
