package dev.spillway.policy.upgrade;

import dev.spillway.policy.yaml.YamlTrees;
import java.util.List;
import org.yaml.snakeyaml.nodes.MappingNode;

/**
 * Gives a policy that an earlier engine recorded the meaning that it had then. An empty list of enforced namespaces, or an
 * empty selector, meant everything, and now means nothing. A file is never changed so, since its author may mean either.
 */
public final class RecordedPolicies {
    /** The last engine for which empty meant everything. */
    private static final int LAST_OPEN_ENGINE = 2;

    private static final List<String> ENFORCEMENT_KEYS = List.of("namespaces", "nodeSelector");

    private RecordedPolicies() {}

    public static MappingNode upgrade(MappingNode recorded, int engineVersion) {
        return engineVersion > LAST_OPEN_ENGINE
                ? recorded
                : Pools.change(
                        opened(recorded), pool -> withOpenSelector(pool, "nodeSelector"), RecordedPolicies::opened);
    }

    private static MappingNode opened(MappingNode policy) {
        MappingNode rest = policy;
        for (String key : ENFORCEMENT_KEYS) {
            if (YamlTrees.at(rest, "enforcement", key)
                    .filter(YamlTrees::isEmpty)
                    .isPresent()) {
                rest = YamlTrees.without(rest, List.of("enforcement", key));
            }
        }
        return rest;
    }

    private static MappingNode withOpenSelector(MappingNode section, String key) {
        return YamlTrees.at(section, key).filter(YamlTrees::isEmpty).isPresent()
                ? YamlTrees.with(section, key, YamlTrees.mapping(List.of()))
                : section;
    }
}
