package dev.spillway.cli.history;

import dev.spillway.model.BadInputException;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionChain;
import dev.spillway.model.section.SectionPacker;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A compact bundle's samples, whose pod sections are changes wherever those give the very same sample back. */
final class CompactSamples {
    /** In one partition. Further nodes' sections stay whole. */
    private static final int MAX_NODES = 2_000;

    private final Map<String, SectionPacker> packers = new HashMap<>();
    private final SectionChains reader = new SectionChains();
    private int partition = -1;

    private CompactSamples() {}

    static Consumer<Logged<Sample>> packing(Consumer<Logged<Sample>> sink) {
        CompactSamples samples = new CompactSamples();
        return whole -> sink.accept(samples.pack(whole));
    }

    static Consumer<Logged<Sample>> unpacking(Consumer<Logged<Sample>> sink) {
        SectionChains chains = new SectionChains();
        return packed -> {
            SectionChain.Step step = chains.with(packed);
            if (step.broken()) {
                throw new BadInputException("the bundle is damaged: the sample at offset " + packed.offset()
                        + " of partition " + packed.partition() + " builds on one that it lacks");
            }
            sink.accept(step.sample());
        };
    }

    /** A packer goes by uptime and a reader by the log's time, so the reader has the last word on what it can apply. */
    private Logged<Sample> pack(Logged<Sample> whole) {
        if (whole.partition() != partition) {
            partition = whole.partition();
            packers.clear();
        }
        SectionPacker packer = packers.computeIfAbsent(
                whole.value().node(), node -> packers.size() < MAX_NODES ? new SectionPacker() : null);
        if (packer == null) {
            return whole;
        }
        Logged<Sample> packed =
                new Logged<>(whole.partition(), whole.offset(), whole.timeMillis(), packer.pack(whole.value(), false));
        if (reader.with(packed).broken()) {
            packer.restart();
            return whole;
        }
        return packed;
    }
}
