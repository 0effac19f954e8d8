package dev.spillway.policy.yaml;

import dev.spillway.model.BadInputException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads, merges and writes YAML as trees, whose nodes remember their lines. */
public final class YamlTrees {
    private static final Resolver RESOLVER = new Resolver();

    /** Far more than a file of the largest size holds, unless aliases of aliases multiply it. */
    private static final int MAX_NODES = 200_000;

    private YamlTrees() {}

    public static MappingNode read(Reader in, String source) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setMaxAliasesForCollections(MAX_NODES);
        List<Node> documents = new ArrayList<>();
        try {
            new Yaml(options).composeAll(in).forEach(documents::add);
        } catch (MarkedYAMLException e) {
            throw new BadInputException(
                    source + ":" + (e.getProblemMark().getLine() + 1) + ": not valid YAML: " + e.getProblem(), e);
        } catch (YAMLException e) {
            throw new BadInputException(
                    source
                            + (e.getCause() instanceof CharacterCodingException
                                    ? " is not in UTF-8. Save it as UTF-8, or take out its accents, curly quotes and long dashes, in comments too"
                                    : ": not valid YAML: " + e.getMessage()),
                    e);
        }
        documents.removeIf(YamlTrees::isNull);
        // A file caught half-written is empty. Reading that as "all defaults" would drop the operator's protections.
        if (documents.isEmpty()) {
            throw new BadInputException(source + ": the policy is empty; for the defaults, write `extends: default`");
        }
        if (documents.size() > 1 || !(documents.get(0) instanceof MappingNode mapping)) {
            throw new BadInputException(source + ":"
                    + (documents.get(documents.size() - 1).getStartMark().getLine() + 1)
                    + ": a policy is one YAML document of `key: value` lines");
        }
        requireFinite(mapping, source);
        return mapping;
    }

    private static void requireFinite(Node root, String source) {
        Deque<Node> left = new ArrayDeque<>(List.of(root));
        for (int seen = 0; !left.isEmpty(); seen++) {
            Node node = left.pop();
            if (seen + left.size() > MAX_NODES) {
                throw new BadInputException(
                        source + ": with its aliases written out, it is past the limit of " + MAX_NODES + " values");
            }
            if (node instanceof MappingNode section) {
                section.getValue().forEach(entry -> left.push(entry.getValueNode()));
            } else if (node instanceof SequenceNode list) {
                list.getValue().forEach(left::push);
            }
        }
    }

    /** The value at the end of those keys, where the tree has one. */
    public static Optional<Node> at(Node tree, String... keys) {
        Optional<Node> found = Optional.of(tree);
        for (String key : keys) {
            found = found.filter(MappingNode.class::isInstance)
                    .flatMap(node -> ((MappingNode) node)
                            .getValue().stream()
                                    .filter(entry -> keyOf(entry).equals(key))
                                    .findFirst())
                    .map(NodeTuple::getValueNode);
        }
        return found;
    }

    public static boolean isNull(Node node) {
        return node.getTag().equals(Tag.NULL);
    }

    public static MappingNode mapping(Collection<NodeTuple> entries) {
        return new MappingNode(Tag.MAP, new ArrayList<>(entries), DumperOptions.FlowStyle.BLOCK);
    }

    public static MappingNode entry(String key, Node value) {
        return mapping(List.of(
                new NodeTuple(new ScalarNode(Tag.STR, key, null, null, DumperOptions.ScalarStyle.PLAIN), value)));
    }

    /** Sections merge key by key. Lists and selectors are replaced whole. A repeated key is kept twice, for the binder to report. */
    public static MappingNode merge(MappingNode base, MappingNode override) {
        List<NodeTuple> merged = new ArrayList<>(base.getValue());
        List<String> unclaimed =
                new ArrayList<>(base.getValue().stream().map(YamlTrees::keyOf).toList());
        for (NodeTuple entry : override.getValue()) {
            int index = unclaimed.indexOf(keyOf(entry));
            if (index < 0) {
                merged.add(entry);
                continue;
            }
            unclaimed.set(index, "\0");
            Node value = entry.getValueNode();
            if (merged.get(index).getValueNode() instanceof MappingNode section
                    && !keyOf(entry).endsWith("elector")) {
                value = value instanceof MappingNode changes
                        ? merge(section, changes)
                        : isNull(value) ? section : value;
            }
            merged.set(index, new NodeTuple(entry.getKeyNode(), value));
        }
        return new MappingNode(Tag.MAP, true, merged, override.getStartMark(), null, DumperOptions.FlowStyle.BLOCK);
    }

    public static String keyOf(NodeTuple entry) {
        return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
    }

    /** The same text whatever quotes, anchors or flow style the operator used. */
    public static String write(Node tree) {
        StringWriter text = new StringWriter();
        new Yaml().serialize(normalised(tree), text);
        return text.toString();
    }

    /** A copy in plain block style, without line numbers. */
    public static Node normalised(Node node) {
        if (node instanceof MappingNode mapping) {
            return mapping(mapping.getValue().stream()
                    .map(entry -> new NodeTuple(normalised(entry.getKeyNode()), normalised(entry.getValueNode())))
                    .toList());
        }
        if (node instanceof SequenceNode list) {
            return new SequenceNode(
                    Tag.SEQ,
                    list.getValue().stream().map(YamlTrees::normalised).toList(),
                    DumperOptions.FlowStyle.BLOCK);
        }
        String value = isNull(node) ? "null" : ((ScalarNode) node).getValue();
        Tag implied = RESOLVER.resolve(NodeId.scalar, value, true);
        return new ScalarNode(
                implied.equals(Tag.NULL) && !isNull(node) ? Tag.STR : implied,
                value,
                null,
                null,
                DumperOptions.ScalarStyle.PLAIN);
    }

    /** A copy without the entry at the end of those keys. */
    public static MappingNode without(MappingNode tree, List<String> keys) {
        List<NodeTuple> entries = new ArrayList<>();
        for (NodeTuple entry : tree.getValue()) {
            if (!keyOf(entry).equals(keys.get(0))) {
                entries.add(entry);
            } else if (keys.size() > 1) {
                entries.add(
                        entry.getValueNode() instanceof MappingNode section
                                ? new NodeTuple(entry.getKeyNode(), without(section, keys.subList(1, keys.size())))
                                : entry);
            }
        }
        return new MappingNode(Tag.MAP, true, entries, tree.getStartMark(), null, DumperOptions.FlowStyle.BLOCK);
    }

    public static SequenceNode list(List<Node> items) {
        return new SequenceNode(Tag.SEQ, items, DumperOptions.FlowStyle.BLOCK);
    }

    /** True for null, and for a list or a section that has no value at any depth. */
    public static boolean isEmpty(Node node) {
        return isNull(node)
                || (node instanceof SequenceNode list && list.getValue().isEmpty())
                || (node instanceof MappingNode section
                        && section.getValue().stream().allMatch(entry -> isEmpty(entry.getValueNode())));
    }

    /** The file, with that node's line where it has one. */
    public static String place(String source, Node node) {
        return source
                + (node.getStartMark() == null ? "" : ":" + (node.getStartMark().getLine() + 1));
    }

    /** A copy in which the first entry of that key has that value. */
    public static MappingNode with(MappingNode section, String key, Node value) {
        List<NodeTuple> entries = new ArrayList<>(section.getValue());
        int index = entries.stream().map(YamlTrees::keyOf).toList().indexOf(key);
        entries.set(index, new NodeTuple(entries.get(index).getKeyNode(), value));
        return new MappingNode(Tag.MAP, true, entries, section.getStartMark(), null, DumperOptions.FlowStyle.BLOCK);
    }
}
