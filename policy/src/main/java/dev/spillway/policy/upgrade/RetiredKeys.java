package dev.spillway.policy.upgrade;

import dev.spillway.policy.yaml.YamlTrees;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** Takes the keys that this release no longer has out of a policy, and says of each what replaced it. */
public final class RetiredKeys {
    /** {@code movedTo} is the key that now takes the same value, where there is one. */
    private record Retired(String key, @Nullable String movedTo, String advice) {
        static Retired dropped(String key, String replacement) {
            return new Retired(key, null, "is retired and ignored; " + replacement);
        }
    }

    private static final List<Retired> OF_A_POOL =
            List.of(Retired.dropped("keepProtections", "a pool's protections now always add to the file's"));

    private static final List<Retired> OF_A_POLICY = List.of();

    private RetiredKeys() {}

    /** {@code notes} gets one line for each retired key in the file. */
    public static MappingNode remove(MappingNode file, String source, Consumer<String> notes) {
        return Pools.change(
                remove(file, OF_A_POLICY, source, notes),
                pool -> remove(pool, OF_A_POOL, source, notes),
                policy -> remove(policy, OF_A_POLICY, source, notes));
    }

    private static MappingNode remove(MappingNode section, List<Retired> keys, String source, Consumer<String> notes) {
        MappingNode rest = section;
        for (Retired retired : keys) {
            String[] path = retired.key().split("\\.", -1);
            Node value = YamlTrees.at(rest, path).orElse(null);
            if (value == null) {
                continue;
            }
            rest = YamlTrees.without(rest, List.of(path));
            if (!YamlTrees.isEmpty(value) || !(value instanceof MappingNode)) {
                notes.accept(YamlTrees.place(source, value) + ": " + retired.key() + " " + retired.advice());
            }
            String[] target =
                    retired.movedTo() == null ? null : retired.movedTo().split("\\.", -1);
            if (target != null && YamlTrees.at(rest, target).isEmpty()) {
                rest = YamlTrees.merge(rest, YamlTrees.entry(target[0], YamlTrees.entry(target[1], value)));
            }
        }
        return rest;
    }
}
