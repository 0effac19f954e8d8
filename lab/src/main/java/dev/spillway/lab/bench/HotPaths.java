package dev.spillway.lab.bench;

import dev.spillway.lab.rig.BusyNode;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** JMH on one sample with a pod section of 110 pods. */
@State(org.openjdk.jmh.annotations.Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class HotPaths {
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private record Moment(NodeState state, Logged<Sample> sample) {}

    private final Codec<Sample> codec = new Codec<>(RecordType.SAMPLE, "samples", null);
    private final Moment calm = after(false);
    private final Moment pressed = after(true);
    private final byte[] encoded = codec.encode(calm.sample().value());

    private static Moment after(boolean pressed) {
        BusyNode node = new BusyNode("node", 110, pressed);
        NodeState state = NodeState.EMPTY;
        for (int second = 0; ; second++) {
            Logged<Sample> sample = new Logged<>(0, second, second * 1000L, node.next());
            if (second >= 90 && sample.value().pods() != null) {
                return new Moment(state, sample);
            }
            state = Engine.step(POLICY, state, sample).state();
        }
    }

    @Benchmark
    public Sample decode() {
        return codec.decode(encoded);
    }

    @Benchmark
    public Engine.Step judgeCalm() {
        return Engine.step(POLICY, calm.state(), calm.sample());
    }

    @Benchmark
    public Engine.Step judgeUnderPressure() {
        return Engine.step(POLICY, pressed.state(), pressed.sample());
    }
}
