package dev.spillway.ranker.engine.scope;

import dev.spillway.fences.Fences;
import dev.spillway.model.PodSample;
import dev.spillway.ranker.engine.window.PodHistories;
import dev.spillway.ranker.engine.window.PodHistory;
import dev.spillway.ranker.engine.window.PodTable;
import dev.spillway.ranker.engine.window.Timestamped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pods of one sample, with their fences and their past in the window. All its scopes share this. */
public final class NodePods {
    /** Where the node did not note a pod's size when the room ran out, its size this long ago stands in. */
    private static final long EARLIER_MILLIS = 10_000;

    private final WindowedSample current;
    private final PodHistories histories;
    private final Fences fences;
    private @Nullable List<PodHistory> pods;

    public NodePods(WindowedSample current) {
        this.current = current;
        histories = new PodHistories(current.window().podTables());
        fences = Fences.of(current.sample(), current.policy(), this::earlierBytes);
    }

    private long earlierBytes(PodSample pod) {
        PodHistory history = histories.of(pod);
        int table = tableBefore(EARLIER_MILLIS);
        double bytes = history.at(table, PodTable.PEAK_BYTES);
        return Double.isNaN(bytes) ? pod.footprintBytes() : (long) bytes;
    }

    public WindowedSample current() {
        return current;
    }

    public Fences fences() {
        return fences;
    }

    /** The newest pod table that is at least that old, or else the oldest. */
    int tableBefore(long millis) {
        List<PodTable> tables = current.window().podTables();
        int table = tables.size() - 1;
        while (table > 0 && current.millisSince(tables.get(table).uptimeMillis()) < Timestamped.lessJitter(millis)) {
            table--;
        }
        return table;
    }

    /** By namespace, name and UID, so that no sum or choice depends on the order in the sample. */
    List<PodHistory> pods() {
        if (pods == null) {
            pods = current.pods().stream()
                    .sorted(Ranking.BY_IDENTITY)
                    .map(histories::of)
                    .toList();
        }
        return pods;
    }
}
