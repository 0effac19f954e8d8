package dev.spillway.ranker.engine;

import dev.spillway.ranker.engine.detect.Detector;
import dev.spillway.ranker.engine.detect.RunningOut;
import dev.spillway.ranker.engine.detect.SlowLeak;
import dev.spillway.ranker.engine.detect.Stuck;
import dev.spillway.ranker.engine.detect.Thrashing;
import dev.spillway.ranker.engine.katalyst.KatalystState;
import dev.spillway.ranker.engine.katalyst.KswapdSteal;
import dev.spillway.ranker.engine.katalyst.NumaWatermark;
import dev.spillway.ranker.engine.katalyst.ReclaimedOvercommit;
import dev.spillway.ranker.engine.katalyst.RssOveruse;
import dev.spillway.ranker.engine.katalyst.SystemWatermark;
import java.util.List;

/** Every rule, the gravest first. Where several find one scope short, the first that has an answer decides. */
final class Detectors {
    private Detectors() {}

    static List<Detector> all(KatalystState polls) {
        return List.of(
                new Stuck(),
                new RunningOut(),
                new Thrashing(),
                new NumaWatermark(polls),
                new KswapdSteal(polls),
                new SystemWatermark(polls),
                ReclaimedOvercommit.MEMORY,
                ReclaimedOvercommit.CPU,
                new RssOveruse(),
                new SlowLeak());
    }
}
