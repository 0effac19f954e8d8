package dev.spillway.collector.sampling;

import dev.spillway.model.Sample;
import dev.spillway.model.SampleInterval;
import dev.spillway.model.section.SectionPacker;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses what is sent, and when. A calm node's samples without pods can trigger nothing, so they wait for the next that has
 * some and share its batch. The ranker gets every sample, and each that it could decide on as soon as ever.
 */
public final class Outgoing {
    /** Under the gap that empties a ranker's window, so that one lost batch does not. */
    private static final long LONGEST_WAIT_MILLIS = 10_000;

    private final boolean compact;
    private final SectionPacker packer = new SectionPacker();
    private final List<Sample> waiting = new ArrayList<>();
    private boolean failing = true;
    private int partition = -1;

    /** Without {@code compact}, each sample goes at once and whole. */
    public Outgoing(boolean compact) {
        this.compact = compact;
    }

    /** Returns what is to be sent now, if anything. Say how that went before the next. */
    public synchronized List<Sample> add(Sample sample, boolean troubled, boolean mayWait) {
        if (!compact) {
            return List.of(sample);
        }
        waiting.add(packer.pack(sample, troubled));
        long waitedMillis = sample.uptimeMillis() - waiting.get(0).uptimeMillis();
        if (mayWait
                && !troubled
                && !failing
                && sample.pods() == null
                && waitedMillis >= 0
                && waitedMillis < LONGEST_WAIT_MILLIS
                && waiting.size() < SampleInterval.SAMPLES_KEPT) {
            return List.of();
        }
        List<Sample> due = List.copyOf(waiting);
        waiting.clear();
        return due;
    }

    /** The ranker of another partition has nothing to build on. */
    public synchronized void delivered(int to) {
        if (partition >= 0 && to != partition) {
            packer.restart();
        }
        partition = to;
        failing = false;
    }

    public synchronized void lost() {
        packer.restart();
        failing = true;
    }
}
