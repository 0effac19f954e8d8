package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Logged;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.Policy;
import java.util.List;

/** One sample, with the policy and the state that it is judged against. The state's window already holds it. */
record Moment(Policy policy, String policyHash, Logged<Sample> logged, NodeState state) {
    Sample sample() {
        return logged.value();
    }

    Window window() {
        return state.window();
    }

    List<PodSample> pods() {
        return requireNonNullElse(sample().pods(), List.of());
    }

    long millisSince(long uptimeMillis) {
        return sample().uptimeMillis() - uptimeMillis;
    }
}
