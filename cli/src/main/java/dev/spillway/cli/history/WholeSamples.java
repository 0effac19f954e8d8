package dev.spillway.cli.history;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionChain;
import java.time.Duration;
import java.util.function.Consumer;

/** Passes on a span's samples with their pod sections whole, as a ranker saw them. It takes one partition after another, from {@link #reach}. */
final class WholeSamples implements Consumer<Logged<Sample>> {
    private final Span span;
    private final Consumer<Logged<Sample>> sink;
    private final SectionChains chains = new SectionChains();

    WholeSamples(Span span, Consumer<Logged<Sample>> sink) {
        this.span = span;
        this.sink = sink;
    }

    /** What must be read for it. */
    static Span reach(Span span) {
        return span.widened(SectionChain.MAX_AGE, Duration.ZERO);
    }

    @Override
    public void accept(Logged<Sample> logged) {
        String node = logged.value().node();
        if (span.nodes().isEmpty() || span.nodes().contains(node)) {
            Logged<Sample> whole = chains.with(logged).sample();
            if (span.has(logged.timeMillis(), node)) {
                sink.accept(whole);
            }
        }
    }

    /** The time from which every section can be made whole, when retention has taken what came before that sample. */
    static long wholeSinceMillis(long firstKeptMillis) {
        return firstKeptMillis + SectionChain.MAX_AGE.toMillis();
    }
}
