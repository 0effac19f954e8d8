package dev.spillway.collector.remedy;

import static java.util.Objects.requireNonNull;

import dev.spillway.collector.kernel.IdList;
import dev.spillway.collector.kernel.PodControls;
import dev.spillway.model.Order;
import dev.spillway.model.PodFacts;
import dev.spillway.model.Remedy;
import dev.spillway.model.RemedyKind;
import dev.spillway.platform.service.Failures;
import dev.spillway.policy.Policy;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps moves as the node's orders have it. It believes nothing that an order says of a pod, notes the earlier value
 * before it writes, and needs only the node's own uptime to end an order.
 */
public final class MoveKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(MoveKeeper.class);

    /**
     * All that one round reads.
     *
     * @param orders nothing until they have been read once
     * @param pods the node's pods by UID, as last known
     */
    public record Moment(
            Optional<List<Order>> orders,
            Map<String, PodFacts> pods,
            Policy policy,
            long uptimeMillis,
            long wallClockMillis) {}

    private final Notes.Store store;
    private final Executor writers;
    private final Set<String> writing = ConcurrentHashMap.newKeySet();
    private final Map<String, IOException> failedWrites = new ConcurrentHashMap<>();
    private final Map<String, Notes.Saved> saved;
    private final Map<String, Long> deadlines;
    private final Map<String, String> inForce = new ConcurrentHashMap<>();
    private Map<String, String> refusals = Map.of();
    private Notes stored;
    private volatile boolean closed;

    /** A pod has at most one write under way on {@code writers}, so a move that blocks delays no other's end. */
    public MoveKeeper(Notes.Store store, Executor writers) {
        this.writers = writers;

        this.store = store;
        stored = store.load();
        saved = new TreeMap<>(stored.saved());
        deadlines = new TreeMap<>(stored.deadlineUptimeMillis());
    }

    /** The values that it has in force, by UID. Any thread may ask, also while a move blocks. */
    public Map<String, String> inForce() {
        return Collections.unmodifiableMap(inForce);
    }

    /** True when a round would have nothing to do. */
    public synchronized boolean isIdle(List<Order> orders) {
        return saved.isEmpty()
                && refusals.isEmpty()
                && orders.stream().noneMatch(order -> order.kind() == RemedyKind.MOVE);
    }

    /** One round. Returns why each live order, or each release, was not carried out, by UID. */
    public synchronized Map<String, String> keep(Moment now, PodControls controls) {
        Map<String, String> refused = new TreeMap<>();
        Map<String, Order> wanted = new TreeMap<>();
        for (Order order : closed ? List.<Order>of() : living(now)) {
            objection(order, now)
                    .ifPresentOrElse(why -> refused.put(order.uid(), why), () -> wanted.put(order.uid(), order));
        }
        refused.putAll(release(uid -> !wanted.containsKey(uid) && !writing.contains(uid), controls, writers));
        // Also the deadlines of orders that are not applied, or a restart could give them a new life.
        attempt("notes", new TreeMap<>(), this::note);
        for (Order order : wanted.values()) {
            // Container starts on the whole node wait for a move, so only one runs at a time.
            if (writing.isEmpty()) {
                attempt(order.uid(), refused, () -> apply(order, controls));
            }
        }
        refused.forEach((uid, why) -> {
            if (!why.equals(refusals.get(uid))) {
                LOG.warn("The move of pod {} is not as ordered: {}", uid, why);
            }
        });
        refusals = refused;
        return refused;
    }

    /** Puts back every earlier value. Returns why not, by UID. */
    public synchronized Map<String, String> releaseAll(PodControls controls) {
        return release(uid -> true, controls, Runnable::run);
    }

    /** No round applies anything from now on. */
    public void close() {
        closed = true;
    }

    /** The UIDs whose earlier values it has noted. */
    public synchronized Set<String> noted() {
        return Set.copyOf(saved.keySet());
    }

    /** A deadline only ever comes closer, so that no step of the wall clock and no restart can prolong an order. */
    private List<Order> living(Moment now) {
        List<Order> orders = now.orders().orElse(List.of()).stream()
                .filter(order -> order.kind() == RemedyKind.MOVE)
                .limit(Remedy.MAX_PER_NODE)
                .toList();
        Function<Order, String> name = order -> order.uid() + " " + order.decisionId();
        if (now.orders().isPresent()) {
            deadlines.keySet().retainAll(orders.stream().map(name).toList());
        }
        long mostSeconds = now.policy().remedies().timeToLive().toSeconds();
        return orders.stream()
                .filter(order -> {
                    long leftMillis = Math.min(
                            1000 * Math.max(0, Math.min(order.ttlSeconds(), mostSeconds)),
                            Math.max(order.expiresAtMillis(), now.wallClockMillis()) - now.wallClockMillis());
                    // Whole seconds, or jitter between the two clocks would have the notes written on every round.
                    return now.uptimeMillis()
                            < requireNonNull(deadlines.merge(
                                    name.apply(order), (now.uptimeMillis() + leftMillis) / 1000 * 1000, Math::min));
                })
                .toList();
    }

    private Optional<String> objection(Order order, Moment now) {
        PodFacts pod = now.pods().get(order.uid());
        if (pod == null) {
            return Optional.of("no such pod is known on this node");
        }
        return now.policy().objectionTo(RemedyKind.MOVE, pod).or(() -> Policy.lackOfConsentToMove(pod));
    }

    /** A value that is not ours was set by something else, such as systemd on a reload. It becomes the one to put back. */
    private void apply(Order order, PodControls controls) throws IOException {
        String uid = order.uid();
        String current = controls.read(uid).orElseThrow(() -> new IOException("it has no cgroup"));
        Notes.Saved known = saved.get(uid);
        if (known != null && !known.ours().contains(current)) {
            saved.remove(uid);
            inForce.remove(uid);
            known = null;
        }
        // An empty cpuset.mems is refused while a cgroup has processes, so the value to put back is the full list.
        String earlier = known != null
                ? known.earlier()
                : IdList.format(controls.unboundMems(uid).orElseThrow(() -> new IOException("its memory is bound")));
        String value = ordered(order, earlier);
        if (!value.equals(current)) {
            saved.put(uid, new Notes.Saved(earlier, known == null ? List.of(value) : List.of(value, current)));
        }
        note();
        if (value.equals(current)) {
            inForce.put(uid, value);
        } else {
            LOG.info("Setting cpuset.mems of pod {} to {}, for decision {}", uid, value, order.decisionId());
            // Before the write, since a move shows in the cgroup long before it returns.
            String before = inForce.put(uid, value);
            write(uid, value, controls, writers, () -> inForce.compute(uid, (key, unwritten) -> before));
        }
    }

    /** Throws what the pod's last write failed with, which may be this one. */
    private void write(String uid, String value, PodControls controls, Executor on, Runnable ifFailed)
            throws IOException {
        writing.add(uid);
        on.execute(() -> {
            try {
                controls.write(uid, value);
            } catch (IOException e) {
                ifFailed.run();
                failedWrites.put(uid, e);
            } finally {
                writing.remove(uid);
            }
        });
        IOException failure = failedWrites.remove(uid);
        if (failure != null) {
            throw failure;
        }
    }

    /** A move only takes NUMA nodes away. */
    private static String ordered(Order order, String earlier) throws IOException {
        BitSet mems = new BitSet();
        requireNonNull(IdList.parse(earlier)).stream()
                .filter(order.mems()::contains)
                .forEach(mems::set);
        if (mems.isEmpty()) {
            throw new IOException("the order leaves it no NUMA node");
        }
        return IdList.format(mems);
    }

    private Map<String, String> release(Predicate<String> ended, PodControls controls, Executor on) {
        Map<String, String> failures = new TreeMap<>();
        inForce.keySet().removeIf(uid -> ended.test(uid) && !saved.containsKey(uid));
        Map.copyOf(saved).forEach((uid, known) -> {
            if (ended.test(uid)) {
                attempt(uid, failures, () -> {
                    if (isStillSet(uid, known, controls)) {
                        LOG.info("Restoring cpuset.mems of pod {} to {}", uid, known.earlier());
                        write(uid, known.earlier(), controls, on, () -> {});
                    }
                    if (!isStillSet(uid, known, controls)) {
                        saved.remove(uid);
                        inForce.remove(uid);
                        note();
                    }
                });
            }
        });
        return failures;
    }

    private static boolean isStillSet(String uid, Notes.Saved known, PodControls controls) throws IOException {
        return controls.read(uid)
                .filter(value -> known.ours().contains(value) && !value.equals(known.earlier()))
                .isPresent();
    }

    private void note() throws IOException {
        Notes notes = new Notes(Map.copyOf(saved), Map.copyOf(deadlines));
        if (!notes.equals(stored)) {
            store.save(notes);
            stored = notes;
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    /** One pod's failure must not keep another's remedy from ending. */
    private void attempt(String uid, Map<String, String> failures, Step step) {
        try {
            step.run();
        } catch (IOException e) {
            failures.put(uid, Failures.describe(e));
        }
    }
}
