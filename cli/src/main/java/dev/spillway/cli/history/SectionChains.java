package dev.spillway.cli.history;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.section.SectionChain;
import java.util.HashMap;
import java.util.Map;

/** The latest pod section of each node, for a reader that takes one partition after another. */
final class SectionChains {
    private static final int SWEEP_EVERY_SECTIONS = 10_000;

    private final Map<String, SectionChain> chains = new HashMap<>();
    private int partition = -1;
    private long sections;

    SectionChain.Step with(Logged<Sample> logged) {
        if (logged.partition() != partition) {
            partition = logged.partition();
            chains.clear();
        }
        String node = logged.value().node();
        SectionChain.Step step = chains.getOrDefault(node, SectionChain.NONE).with(logged);
        if (logged.value().changes() != null && !step.broken()) {
            chains.put(node, step.chain());
            if (++sections % SWEEP_EVERY_SECTIONS == 0) {
                chains.values().removeIf(chain -> chain.isSpent(logged.timeMillis()));
            }
        }
        return step;
    }
}
