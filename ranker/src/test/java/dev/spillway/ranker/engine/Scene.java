package dev.spillway.ranker.engine;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.Growth;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.policy.Policy;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.scope.NodePods;
import dev.spillway.ranker.engine.scope.Scope;
import dev.spillway.ranker.engine.scope.WindowedSample;
import dev.spillway.ranker.engine.window.Window;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;

/**
 * A modelled node and its window, for a test of one stage. Each NUMA node has 100,000 MiB. In MiB, its reserve is 1,128, and its low and high watermarks are 300 and 400.
 */
public final class Scene {

    public static final ScopeId NUMA_0 = new ScopeId(0, false);

    public static final ScopeId NUMA_1 = new ScopeId(1, false);

    private static final Map<String, Policy> POLICIES = new ConcurrentHashMap<>();

    public final ModelNode node;

    private Policy policy;

    private Window window = Window.EMPTY;

    private Logged<Sample> latest;

    public Scene(int numaNodes) {
        node = new ModelNode("n", numaNodes, 100_000 * MIB);
        policy("extends: default");
    }

    public Scene policy(String text) {
        policy = POLICIES.computeIfAbsent(
                text, key -> PolicyFiles.parse(key, "policy").base());
        return this;
    }

    public ModelPod pod(String name, long mebibytes) {
        return node.pod(name, name).holds(0, mebibytes * MIB);
    }
    /** Takes one sample a second. */
    public Scene run(int seconds) {
        return run(seconds, second -> {});
    }

    public Scene run(int seconds, IntConsumer beforeEachSample) {
        for (int second = 0; second < seconds; second++) {
            node.advance(1000);
            beforeEachSample.accept(second);
            deliver(node.sample(true));
        }
        return this;
    }

    public Scene deliver(Sample sample) {
        latest = new Logged<>(0, 0, sample.uptimeMillis(), sample);
        window = window.with(latest);
        return this;
    }

    public WindowedSample current() {
        Sample sample = latest.value();
        return new WindowedSample(
                latest,
                window,
                sample.nodeFacts(),
                policy,
                new Origin(0, 0, latest.timeMillis(), sample.bootId(), sample.uptimeMillis(), Engine.VERSION, "hash"),
                null);
    }

    public Scope scope(ScopeId id) {
        return Scope.all(new NodePods(current()), List.of()).stream()
                .filter(scope -> scope.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    public Scope machine() {
        return scope(ScopeId.MACHINE);
    }

    public static Growth leak(long mebibytesPerHour, long minutesSeen) {
        return new Growth(null, null, null, null, mebibytesPerHour * MIB, minutesSeen);
    }
}
