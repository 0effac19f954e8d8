package dev.spillway.cli.history;

import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The time since each node's first sample: by its uptime within a boot, and by append time across a reboot. */
public final class Elapsed {
    private record Last(@Nullable String bootId, long uptimeMillis, long timeMillis, long elapsedMillis) {}

    private final Map<String, Last> byNode = new HashMap<>();

    /** Takes each node's samples in order. */
    public long millisAt(Logged<Sample> logged) {
        Sample sample = logged.value();
        Last last = byNode.get(sample.node());
        long elapsedMillis = 0;
        if (last != null) {
            boolean sameBoot = Objects.equals(last.bootId(), sample.bootId());
            long stepMillis = sample.uptimeMillis() - last.uptimeMillis();
            // A step back within a known boot, or a short one with no boot id, is a sample out of order.
            boolean reboot = !sameBoot || (sample.bootId() == null && stepMillis < -10_000);
            if (!reboot && stepMillis < 0) {
                return last.elapsedMillis();
            }
            elapsedMillis = last.elapsedMillis()
                    + (reboot ? Math.max(1_000, logged.timeMillis() - last.timeMillis()) : stepMillis);
        }
        byNode.put(sample.node(), new Last(sample.bootId(), sample.uptimeMillis(), logged.timeMillis(), elapsedMillis));
        return elapsedMillis;
    }
}
