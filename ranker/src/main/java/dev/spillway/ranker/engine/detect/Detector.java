package dev.spillway.ranker.engine.detect;

import dev.spillway.model.Rule;
import dev.spillway.policy.Policy;
import dev.spillway.ranker.engine.scope.Scope;

/** One rule. To add one, implement this and list it in the engine's {@code Detectors}. */
public interface Detector {
    Rule rule();

    /** Judges one scope. It keeps no state: all that it may know is in the scope's window. */
    Finding check(Scope scope, Threshold crossing);

    /** The least time for which an episode of this rule stays open after its latest decision. */
    default long coolDownMillis(Policy policy) {
        return 0;
    }
}
