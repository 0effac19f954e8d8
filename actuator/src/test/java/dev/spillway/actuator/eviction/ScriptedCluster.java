package dev.spillway.actuator.eviction;

import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Share;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A cluster whose pods, answers and delays a test sets. It keeps what was done to it. */
final class ScriptedCluster implements Cluster {
    /** An eviction request. */
    record Request(String pod, long graceSeconds, boolean dryRun) {}

    final List<Request> requests = new ArrayList<>();
    final List<Notice> notices = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final Map<String, Long> taintedUntil = new HashMap<>();
    final List<NodeView> nodes = new ArrayList<>();
    Supplier<Map<String, String>> labels = Map::of;
    Optional<String> pause = Optional.empty();

    private final Map<String, LivePod> pods = new HashMap<>();
    private final Deque<Answer> answers = new ArrayDeque<>();
    private final Map<Integer, Runnable> duringRead = new HashMap<>();
    private final OrderBoard orders = new MemoryOrders();
    private int reads;

    PodRef put(PodBuilder pod) {
        LivePod live = LivePod.of(pod.build());
        pods.put(live.facts().ref().path(), live);
        return live.facts().ref();
    }

    /** The next requests get these answers; any after them is accepted. */
    void answer(Result... results) {
        Stream.of(results).forEach(result -> answers.add(new Answer(result, "refused")));
    }

    void throttle(Duration retryAfter) {
        answers.add(new Answer(Result.THROTTLED, "", retryAfter));
    }

    /** Lets something happen during the nth read of a pod from now. An attempt reads before and after its intent. */
    void duringRead(int nth, Runnable meanwhile) {
        duringRead.put(reads + nth, meanwhile);
    }

    void failRead(int nth, boolean forbidden) {
        duringRead(nth, () -> {
            throw new UnreadableException("unreadable", forbidden);
        });
    }

    List<String> requested() {
        return requests.stream().map(Request::pod).toList();
    }

    @Override
    public Optional<LivePod> pod(String namespace, String name) {
        duringRead.getOrDefault(++reads, () -> {}).run();
        return Optional.ofNullable(pods.get(namespace + "/" + name));
    }

    @Override
    public Map<String, String> nodeLabels(String node) {
        return labels.get();
    }

    @Override
    public Optional<String> pause() {
        return pause;
    }

    @Override
    public Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId) {
        requests.add(new Request(pod.name(), graceSeconds, dryRun));
        return answers.isEmpty() ? new Answer(Result.EVICTED, "") : answers.remove();
    }

    @Override
    public OrderBoard orders() {
        return orders;
    }

    @Override
    public Collection<NodeView> nodes() {
        return nodes;
    }

    @Override
    public void announce(Notice notice) {
        notices.add(notice);
        events.add(notice.reason() + " "
                + (notice.pod() == null ? notice.node() : notice.pod().name()));
    }

    @Override
    public Runnable taint(LivePod leaving, long untilMillis, Share maxShare) {
        taintedUntil.put(leaving.node(), untilMillis);
        return () -> taintedUntil.remove(leaving.node());
    }
}
