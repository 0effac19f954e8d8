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
        static Retired moved(String key, String to) {
            return new Retired(key, to, "is retired; its value now goes to " + to);
        }

        static Retired dropped(String key, String replacement) {
            return new Retired(key, null, "is retired and ignored; " + replacement);
        }
    }

    private static final List<Retired> OF_A_POOL =
            List.of(Retired.dropped("keepProtections", "a pool's protections now always add to the file's"));

    private static final String BY_RESERVE = "`reserve` now says how much memory is kept free";
    private static final List<Retired> OF_A_POLICY = List.of(
            Retired.moved("lastResort.enabled", "stuck.enabled"),
            Retired.dropped("lastResort", "a pod is now evicted when it is stuck at its fence, under `stuck`"),
            Retired.moved("need.stall", "thrashing.stall"),
            Retired.dropped("need", "fences act on how much memory is left, and `thrashing` says when pods suffer"),
            Retired.dropped("runningOut.headroomBelow", BY_RESERVE),
            Retired.dropped("runningOut.leaveAbove", BY_RESERVE),
            Retired.dropped("runningOut.reactionTime", BY_RESERVE),
            Retired.dropped("victims.margin", BY_RESERVE),
            Retired.dropped(
                    "victims.minimumSize",
                    "a pod with less than a quarter of what the largest has borrowed is now spared"),
            Retired.dropped(
                    "victims.bystanders",
                    "a cause that cannot be evicted is now fenced, and no neighbour goes in its place"),
            Retired.dropped("remedies.hold.headroomBelow", BY_RESERVE),
            Retired.dropped(
                    "remedies.hold.trend", "fences now stand before a pod grows, at the place that `reserve` sets"),
            Retired.dropped(
                    "remedies.hold.hotCacheUpTo", "the cache that pods keep hot now counts as far as their requests"));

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
