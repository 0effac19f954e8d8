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

    private static final class Node {
        private final SectionPacker packer = new SectionPacker();
        private SectionChain chain = SectionChain.NONE;
    }

    private final Map<String, Node> nodes = new HashMap<>();
    private int partition = -1;

    private CompactSamples() {}

    static Consumer<Logged<Sample>> packing(Consumer<Logged<Sample>> sink) {
        CompactSamples samples = new CompactSamples();
        return whole -> sink.accept(samples.pack(whole));
    }

    static Consumer<Logged<Sample>> unpacking(Consumer<Logged<Sample>> sink) {
        CompactSamples samples = new CompactSamples();
        return packed -> sink.accept(samples.unpack(packed));
    }

    private Logged<Sample> pack(Logged<Sample> whole) {
        Node node = nodeOf(whole);
        Logged<Sample> packed = new Logged<>(
                whole.partition(), whole.offset(), whole.timeMillis(), node.packer.pack(whole.value(), false));
        SectionChain.Step step = node.chain.with(packed);
        if (!step.sample().equals(whole)) {
            node.packer.restart();
            return whole;
        }
        node.chain = step.chain();
        return packed;
    }

    private Logged<Sample> unpack(Logged<Sample> packed) {
        Node node = nodeOf(packed);
        SectionChain.Step step = node.chain.with(packed);
        if (step.broken()) {
            throw new BadInputException("the bundle is damaged: the sample at offset " + packed.offset()
                    + " of partition " + packed.partition() + " builds on one that it lacks");
        }
        node.chain = step.chain();
        return step.sample();
    }

    private Node nodeOf(Logged<Sample> sample) {
        if (sample.partition() != partition) {
            partition = sample.partition();
            nodes.clear();
        }
        Node node = nodes.get(sample.value().node());
        if (node == null) {
            node = new Node();
            if (nodes.size() < MAX_NODES) {
                nodes.put(sample.value().node(), node);
            }
        }
        return node;
    }
}
