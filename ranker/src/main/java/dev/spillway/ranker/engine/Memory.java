package dev.spillway.ranker.engine;

import dev.spillway.model.Decision;
import dev.spillway.model.Episode;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Origin;
import dev.spillway.model.Rule;
import dev.spillway.model.Sample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest decision of each open episode and of each kind of warning, reduced to what bears on later ones. */
record Memory(Map<Track, Entry> entries) {
    static final Memory EMPTY = new Memory(Map.of());

    /** A scope's episode, or with a rule, that rule's warnings in the scope. */
    record Track(@Nullable Integer numaNode, @Nullable Rule warning) {}

    record Entry(
            Track track, Rule rule, Origin origin, @Nullable Episode episode, List<String> warnedUids) {}

    Memory with(Decision decision) {
        if (decision.kind() == Kind.OOM_KILL || decision.kind() == Kind.POLICY) {
            return this;
        }
        boolean warning = decision.kind() == Kind.WARN;
        Track track = new Track(decision.numaNode(), warning ? decision.rule() : null);
        Map<Track, Entry> next = new HashMap<>(entries);
        if (decision.kind() == Kind.RELIEVED) {
            next.remove(track);
        } else {
            List<String> warned = warning
                    ? decision.candidates().stream()
                            .map(candidate -> candidate.pod().uid())
                            .toList()
                    : List.of();
            next.put(track, new Entry(track, decision.rule(), decision.origin(), decision.episode(), warned));
        }
        return new Memory(Map.copyOf(next));
    }

    /** Without what is too old, or from another boot. */
    Memory asOf(Logged<Sample> sample) {
        if (entries.isEmpty()) {
            return this;
        }
        Map<Track, Entry> kept = new HashMap<>(entries);
        kept.values()
                .removeIf(entry -> !Objects.equals(
                                entry.origin().bootId(), sample.value().bootId())
                        || entry.origin().uptimeMillis() > sample.value().uptimeMillis()
                        || sample.timeMillis() - entry.origin().timeMillis() > Engine.MEMORY.toMillis());
        return kept.size() == entries.size() ? this : new Memory(Map.copyOf(kept));
    }

    @Nullable
    Entry get(@Nullable Integer numaNode, @Nullable Rule warning) {
        return entries.isEmpty() ? null : entries.get(new Track(numaNode, warning));
    }

    /** In no particular order. */
    Stream<Entry> episodes() {
        return entries.values().stream().filter(entry -> entry.episode() != null);
    }
}
