package dev.spillway.policy.file;

import dev.spillway.policy.Guards;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What in a valid policy makes it do less than its author may think. */
final class PolicyWarnings {
    private PolicyWarnings() {}

    static List<String> of(PolicySet policies) {
        List<String> warnings = new ArrayList<>();
        Guards.Enforcement base = policies.base().enforcement();
        nowhere(base, "").ifPresent(warnings::add);
        for (PolicySet.Pool pool : policies.pools()) {
            if (pool.nodeSelector().equals(Selector.NOTHING)) {
                warnings.add(
                        "the pool " + pool.name()
                                + " matches no node, since its nodeSelector has no entries; for every node, write `nodeSelector: {}`");
            } else if (!pool.policy().enforcement().equals(base)) {
                nowhere(pool.policy().enforcement(), " in the pool " + pool.name())
                        .ifPresent(warnings::add);
            }
        }
        return warnings;
    }

    private static Optional<String> nowhere(Guards.Enforcement enforcement, String where) {
        return enforcement
                .emptyKey()
                .filter(key -> enforcement.enabled())
                .map(key -> "enforcement." + key + where
                        + " is empty, so nothing is enforced; to enforce everywhere, leave the key out");
    }
}
