package dev.spillway.policy.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.model.BadInputException;
import dev.spillway.policy.Policy;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.Selector;
import dev.spillway.policy.upgrade.RecordedPolicies;
import dev.spillway.policy.upgrade.RetiredKeys;
import dev.spillway.policy.yaml.YamlTrees;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Turns a built-in name, a file or a recorded text into a policy. Every error names the file, line and key. */
public final class PolicyFiles {
    public static final List<String> BUILT_IN = List.of("default", "gentle", "katalyst");

    private static final int MAX_FILE_BYTES = 256 << 10;
    private static final int MAX_POOLS = 100;

    /** A policy, and what in its file may not do what its author meant. */
    public record Checked(PolicySet policies, List<String> warnings) {}

    private PolicyFiles() {}

    /** A built-in policy by name, else the file at that path. */
    public static PolicySet load(String nameOrFile) {
        return check(nameOrFile).policies();
    }

    public static Checked check(String nameOrFile) {
        return parse(bytesOf(nameOrFile), nameOrFile);
    }

    static byte[] bytesOf(String nameOrFile) {
        if (BUILT_IN.contains(nameOrFile)) {
            return ("extends: " + nameOrFile).getBytes(UTF_8);
        }
        Path file = Path.of(nameOrFile);
        if (!Files.exists(file)) {
            throw new BadInputException("policy " + nameOrFile + " is neither a file nor one of " + BUILT_IN);
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw new BadInputException(file + " is past the limit of 256 KiB for a policy");
            }
            return bytes;
        } catch (IOException e) {
            throw new BadInputException("cannot read the policy " + file + ": " + e.getMessage(), e);
        }
    }

    static Checked parse(byte[] bytes, String source) {
        return parse(
                YamlTrees.read(new org.yaml.snakeyaml.reader.UnicodeReader(new ByteArrayInputStream(bytes)), source),
                source,
                true);
    }

    /** {@code source} names the text in errors. */
    public static PolicySet parse(String text, String source) {
        return parse(YamlTrees.read(new StringReader(text), source), source, true)
                .policies();
    }

    /** A text that was in force under that engine. The first took selectors that no label could match, so those are let through. */
    public static PolicySet recorded(String text, String source, int engineVersion) {
        return parse(
                        RecordedPolicies.upgrade(YamlTrees.read(new StringReader(text), source), engineVersion),
                        source,
                        false)
                .policies();
    }

    private static Checked parse(MappingNode written, String source, boolean checksLabels) {
        MappingNode defaults = builtIn("default");
        Binder binder = new Binder(source, checksLabels, defaults);
        List<String> warnings = new ArrayList<>();
        MappingNode own = RetiredKeys.remove(written, source, warnings::add);
        if (YamlTrees.at(own, "apiVersion").isPresent()
                && YamlTrees.at(own, "kind").isPresent()) {
            throw new BadInputException(
                    source
                            + " is a Kubernetes object, not a policy. Take the policy out of its ConfigMap with: kubectl get configmap NAME -o jsonpath='{.data.policy\\.yaml}'");
        }
        Map<String, NodeTuple> keys = binder.entries(
                own,
                "",
                Stream.concat(Stream.of("extends", "pools"), Binder.keysOf(Policy.class).stream())
                        .toList());
        NodeTuple parent = keys.remove("extends");
        NodeTuple poolList = keys.remove("pools");
        String extended =
                parent == null ? null : binder.attempt(() -> binder.oneOf(parent.getValueNode(), "extends", BUILT_IN));
        MappingNode tree = YamlTrees.merge(
                extended == null ? defaults : YamlTrees.merge(defaults, builtIn(extended)),
                YamlTrees.mapping(keys.values()));
        Policy base = binder.attempt(() -> binder.record(Policy.class, tree, ""));
        List<Node> poolNodes = poolList == null ? List.of() : binder.items(poolList.getValueNode(), "pools");
        if (poolNodes.size() > MAX_POOLS) {
            throw binder.error(poolNodes.get(MAX_POOLS), "pools", "is past the limit of " + MAX_POOLS + " pools");
        }
        List<PolicySet.Pool> pools = IntStream.range(0, poolNodes.size())
                .mapToObj(i -> binder.attempt(() -> pool(binder, poolNodes.get(i), tree, "pools[" + i + "]")))
                .filter(Objects::nonNull)
                .toList();
        binder.requireNoErrors();
        String text = YamlTrees.write(
                poolList == null || pools.isEmpty()
                        ? tree
                        : YamlTrees.merge(tree, YamlTrees.mapping(List.of(poolList))));
        PolicySet policies = new PolicySet(
                requireNonNull(base),
                pools,
                text,
                UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, 8));
        warnings.addAll(PolicyWarnings.of(policies));
        return new Checked(policies, warnings.stream().distinct().toList());
    }

    private static PolicySet.@Nullable Pool pool(Binder binder, Node node, MappingNode base, String path) {
        Map<String, NodeTuple> keys = binder.entries(node, path, Binder.keysOf(PolicySet.Pool.class));
        Node override = binder.required(keys, "policy", node, path);
        MappingNode overrides =
                YamlTrees.mapping(binder.entries(override, path + ".policy", Binder.keysOf(Policy.class))
                        .values());
        String name = binder.attempt(() -> binder.text(binder.required(keys, "name", node, path), path + ".name"));
        Selector nodes = binder.attempt(() -> binder.record(
                Selector.class, binder.required(keys, "nodeSelector", node, path), path + ".nodeSelector"));

        Policy policy =
                binder.record(Policy.class, YamlTrees.merge(base, withListsOf(base, overrides)), path + ".policy");
        return name == null || nodes == null ? null : new PolicySet.Pool(name, nodes, policy);
    }

    /** The policy of one pool, or with null, of the nodes in none, as a file with every key and no pools. */
    public static String textOf(PolicySet policies, PolicySet.@Nullable Pool pool) {
        MappingNode whole = YamlTrees.read(new StringReader(policies.text()), "policy");
        Binder binder = new Binder("policy", false, whole);
        MappingNode base = YamlTrees.mapping(whole.getValue().stream()
                .filter(entry -> !binder.text(entry.getKeyNode(), "").equals("pools"))
                .toList());
        if (pool == null) {
            return YamlTrees.write(base);
        }
        MappingNode own =
                (MappingNode) binder.items(YamlTrees.at(whole, "pools").orElseThrow(), "pools")
                        .get(policies.pools().indexOf(pool));
        MappingNode overrides = YamlTrees.mapping(
                binder.entries(YamlTrees.at(own, "policy").orElseThrow(), "policy", Binder.keysOf(Policy.class))
                        .values());

        return YamlTrees.write(YamlTrees.merge(base, withListsOf(base, overrides)));
    }

    /** The overrides, with the base's protected namespaces and selectors in front of their own. */
    private static MappingNode withListsOf(MappingNode base, MappingNode overrides) {
        MappingNode joined = overrides;
        for (String key : List.of("namespaces", "selectors")) {
            Node own = YamlTrees.at(overrides, "protections", key).orElse(null);
            if (own != null && (own instanceof SequenceNode || YamlTrees.isNull(own))) {
                List<Node> items = Stream.concat(YamlTrees.at(base, "protections", key).stream(), Stream.of(own))
                        .flatMap(list ->
                                list instanceof SequenceNode sequence ? sequence.getValue().stream() : Stream.empty())
                        .toList();
                joined = YamlTrees.merge(
                        joined, YamlTrees.entry("protections", YamlTrees.entry(key, YamlTrees.list(items))));
            }
        }
        return joined;
    }

    private static MappingNode builtIn(String name) {
        try (Reader in =
                new InputStreamReader(requireNonNull(PolicyFiles.class.getResourceAsStream(name + ".yaml")), UTF_8)) {
            return (MappingNode) YamlTrees.normalised(YamlTrees.read(in, name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
