package dev.spillway.collector.fence;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.Units;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the node tells of its holds. One counts only while the kernel shows its fence, and one that has ended is kept until the broker has it. */
public final class HoldReports {
    private static final Logger LOG = LoggerFactory.getLogger(HoldReports.class);

    /** After a long outage the oldest are dropped. They are still in the collector's log. */
    private static final int MOST_ENDED = 500;

    private final Map<String, Hold> inForce = new TreeMap<>();
    private final Deque<Hold> ended = new ArrayDeque<>();

    /** Returns true if a hold began or ended. */
    synchronized boolean update(List<Hold> kept, List<Hold> justEnded, PodFences fences, long uptimeMillis) {
        boolean news = false;
        for (Hold hold : justEnded) {
            news |= end(hold.pod().uid(), requireNonNull(hold.end()), uptimeMillis);
        }
        for (Hold hold : kept) {
            String uid = hold.pod().uid();
            PodFence fence = fences.of(uid).orElse(null);
            Hold before = inForce.get(uid);
            if (fence == null || fence.isUndone() || (fence.failure().isPresent() && fence.fenceBytes() == null)) {
                news |= end(uid, HoldEnd.FENCE_LOST, uptimeMillis);
            } else if (before != null) {
                inForce.put(uid, before.at(hold.fenceBytes(), fence.wallBytes()));
            } else if (fence.isAsLowAsWanted()) {
                inForce.put(
                        uid,
                        new Hold(
                                hold.pod(),
                                hold.numaNode(),
                                hold.podsLimit(),
                                hold.fenceBytes(),
                                fence.wallBytes(),
                                uptimeMillis,
                                null,
                                null));
                LOG.info("{} is held at {}", hold.pod().path(), Units.bytes((double) hold.fenceBytes()));
                news = true;
            }
        }
        return news;
    }

    private boolean end(String uid, HoldEnd why, long uptimeMillis) {
        Hold hold = inForce.remove(uid);
        if (hold != null) {
            LOG.info("{} is released: {}", hold.pod().path(), why.text());
            ended.addLast(hold.endedAt(uptimeMillis, why));
            if (ended.size() > MOST_ENDED) {
                ended.removeFirst();
            }
        }
        return hold != null;
    }

    public synchronized List<Hold> all() {
        return Stream.concat(ended.stream(), inForce.values().stream()).toList();
    }

    public synchronized int count() {
        return inForce.size();
    }

    public synchronized void delivered(List<Hold> holds) {
        ended.removeAll(holds);
    }
}
