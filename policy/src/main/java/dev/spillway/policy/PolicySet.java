package dev.spillway.policy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole policy file: the base policy, and its overrides for node pools.
 *
 * @param text the effective policy with every key spelled out; parsing it gives this set again
 * @param hash identifies that text
 */
public record PolicySet(Policy base, List<Pool> pools, String text, String hash) {
    /** The policy of the nodes that a selector matches. */
    public record Pool(String name, Selector nodeSelector, Policy policy) {}

    /** The first pool that matches, else the base. */
    public Policy forNode(Map<String, String> nodeLabels) {
        Pool pool = poolOf(nodeLabels);
        return pool == null ? base : pool.policy();
    }

    public @Nullable Pool poolOf(Map<String, String> nodeLabels) {
        for (Pool pool : pools) {
            if (pool.nodeSelector().matches(nodeLabels)) {
                return pool;
            }
        }
        return null;
    }

    /** False when every node is treated alike, so that the actuator can spare itself a call. */
    public boolean readsNodeLabels() {
        return !pools.isEmpty() || base.enforcement().nodeSelector() != null;
    }

    /** True when no node would be enforced, in a pool or outside them. */
    public boolean enforcesNowhere() {
        return base.enforcement().isNowhere()
                && pools.stream()
                        .allMatch(pool -> pool.nodeSelector().equals(Selector.NOTHING)
                                || pool.policy().enforcement().isNowhere());
    }

    public Stream<Policy> all() {
        return Stream.concat(Stream.of(base), pools.stream().map(Pool::policy));
    }
}
