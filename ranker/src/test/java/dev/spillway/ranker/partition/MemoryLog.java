package dev.spillway.ranker.partition;

import static dev.spillway.model.Units.GIB;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.ranker.engine.Story;
import dev.spillway.testkit.ModelNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One partition of the samples topic, and the decisions topic, in memory. Reads honour their bounds. */
final class MemoryLog implements PartitionJudge.Log {
    final List<Logged<Sample>> samples = new ArrayList<>();
    final List<Decision> decisions = new ArrayList<>();

    /** A node whose seventh sample completes the trend of a leak. */
    static ModelNode leaking(String name) {
        ModelNode node = new ModelNode(name, 2, 64 * GIB);
        Story.leakAtTheReserve(node);
        return node;
    }

    /** One sample a second from each node. */
    void sample(int seconds, ModelNode... nodes) {
        for (int i = 0; i < seconds; i++) {
            for (ModelNode node : nodes) {
                node.advance(1000);
                samples.add(new Logged<>(0, samples.size(), node.uptimeMillis(), node.sample(true)));
            }
        }
    }

    List<Decision> of(Kind kind) {
        return decisions.stream().filter(decision -> decision.kind() == kind).toList();
    }

    @Override
    public void decisionsSince(long timeMillis, Consumer<Decision> sink) {
        decisions.stream()
                .filter(decision -> decision.origin().timeMillis() >= timeMillis)
                .forEach(sink);
    }

    @Override
    public void samplesBefore(int partition, long timeMillis, long offset, Consumer<Logged<Sample>> sink) {
        samples.stream()
                .filter(sample -> sample.partition() == partition
                        && sample.timeMillis() >= timeMillis
                        && sample.offset() < offset)
                .forEach(sink);
    }

    @Override
    public void declare(Decision record) {
        decisions.add(record);
    }
}
