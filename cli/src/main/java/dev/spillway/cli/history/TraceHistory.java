package dev.spillway.cli.history;

import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Trace;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.ranker.partition.PolicyTimeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A recording, through the real readers. Its clock starts at 0, its decisions are what a policy makes of it, and nothing acted on them. */
public final class TraceHistory implements History {
    private final Trace trace;
    private final PolicySet policy;

    private final PodSource source;
    private PolicySet judge;
    private boolean warned;

    /** Its node has its own labels and {@code moreLabels}. */
    public TraceHistory(Trace trace, PolicySet policy, Map<String, String> moreLabels) {
        this.trace = trace;
        this.policy = policy;
        judge = policy;
        source = trace.source(moreLabels);
    }

    @Override
    public void willBeJudgedBy(PolicySet judge) {
        this.judge = judge;
        if (!judge.pools().isEmpty() && source.node().labels().isEmpty() && !warned) {
            warned = true;
            LoggerFactory.getLogger(TraceHistory.class)
                    .warn(
                            "The trace has no node labels, so the policy's pools cannot be told apart. Give them with --node-labels");
        }
    }

    @Override
    public Span span() {
        return Span.ALL;
    }

    @Override
    public long nowMillis() {
        return lastReports(Span.ALL).values().stream().findFirst().orElse(0L);
    }

    @Override
    public Coverage coverage() {
        return new Coverage(Map.of(0, Long.MAX_VALUE), 0);
    }

    /** A later frame that cannot be read costs that sample alone, as it would on a live node. */
    @Override
    public void samples(Span span, Consumer<Logged<Sample>> sink) {
        Sampler sampler = new Sampler(trace.node(), source, null, judge);
        Elapsed clock = new Elapsed();
        long offset = 0;
        for (Path frame : trace.frames()) {
            Sample sample;
            try {
                sample = sampler.next(new KernelFiles(frame), 0);
            } catch (BadInputException e) {
                if (offset == 0) {
                    throw e;
                }
                LoggerFactory.getLogger(TraceHistory.class).warn("Skipped a frame: {}", e.getMessage());
                continue;
            } finally {
                trace.requireOpen();
            }
            Logged<Sample> logged = new Logged<>(0, offset++, clock.millisAt(new Logged<>(0, 0, 0, sample)), sample);
            if (span.has(logged.timeMillis(), sample.node())) {
                sink.accept(logged);
            }
        }
    }

    @Override
    public void decisions(Span span, Consumer<Logged<Decision>> sink) {
        willBeJudgedBy(policy);
        NodeStates nodes = new NodeStates();
        AtomicLong declaredMillis = new AtomicLong(Long.MIN_VALUE / 2);
        Consumer<Logged<Decision>> first = Limits.firstOfEach(span, sink);
        samples(Span.ALL, sample -> {
            Stream.concat(
                            isFirstOfItsPeriod(sample, declaredMillis)
                                    ? Stream.of(Engine.policyRecord(policy, sample))
                                    : Stream.empty(),
                            nodes.judge(policy, sample).decisions().stream())
                    .forEach(decision -> first.accept(new Logged<>(0, sample.offset(), sample.timeMillis(), decision)));
        });
    }

    /** As a ranker does, it says which policy judges, so that an export of it can be verified. */
    private static boolean isFirstOfItsPeriod(Logged<Sample> sample, AtomicLong declaredMillis) {
        boolean due = sample.timeMillis() - declaredMillis.get() >= PolicyTimeline.REFRESH.toMillis();
        if (due) {
            declaredMillis.set(sample.timeMillis());
        }
        return due;
    }

    @Override
    public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {
        NodeStates nodes = new NodeStates();
        RecordedFates fates = new RecordedFates();
        samples(
                Span.ALL,
                sample -> fates.add(sample, nodes.judge(policy, sample).decisions()).stream()
                        .filter(fate -> span.has(fate.timeMillis(), fate.value().node()))
                        .forEach(sink));
    }

    @Override
    public void close() throws IOException {
        trace.close();
    }
}
