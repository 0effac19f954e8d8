package dev.spillway.ranker.engine.victim;

import dev.spillway.model.Episode;
import dev.spillway.ranker.engine.detect.Finding;
import dev.spillway.ranker.engine.detect.VictimChoice;
import dev.spillway.ranker.engine.scope.Scope;

/** Chooses the pods for a breach, in the way that its rule asks. */
public final class VictimSelector {
    private VictimSelector() {}

    public static Shortage choose(Scope scope, Finding.Breach breach, Episode episode) {
        return breach.victims() instanceof VictimChoice.InOrder inOrder
                ? new Victims(scope, breach, inOrder, episode).choose()
                : new TopNSelector(scope, breach, (VictimChoice.TopN) breach.victims()).choose();
    }
}
