package dev.spillway.policy.file;

import dev.spillway.model.BadInputException;
import dev.spillway.policy.Amount;
import dev.spillway.policy.InvalidValueException;
import dev.spillway.policy.Selector;
import dev.spillway.policy.Share;
import dev.spillway.policy.Spelled;
import dev.spillway.policy.yaml.YamlTrees;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Fills policy records from a YAML tree, matching keys to component names. Errors carry the line and the key's full path,
 * and are gathered, so that one mistake does not hide the next.
 */
final class Binder {
    private static final int MAX_ERRORS = 50;

    private final String source;
    private final boolean checksLabels;
    private final Node defaults;
    private final Map<List<Object>, String> errors = new LinkedHashMap<>();

    /** A value that is wrong is replaced by the one in {@code defaults}, so that the rest of its section is still checked. */
    Binder(String source, boolean checksLabels, Node defaults) {
        this.defaults = defaults;
        this.source = source;
        this.checksLabels = checksLabels;
    }

    /** Null if it fails. Its error is then among those gathered. */
    <T> @Nullable T attempt(Supplier<@Nullable T> step) {
        try {
            return step.get();
        } catch (BadInputException e) {
            return null;
        }
    }

    /** Throws all the errors so far, one to a line. */
    void requireNoErrors() {
        if (!errors.isEmpty()) {
            throw allErrors();
        }
    }

    private BadInputException allErrors() {
        return new BadInputException(errors.values().stream().limit(MAX_ERRORS).collect(Collectors.joining("\n"))
                + (errors.size() > MAX_ERRORS ? "\nand " + (errors.size() - MAX_ERRORS) + " more" : ""));
    }

    static List<String> keysOf(Class<?> type) {
        return Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
    }

    <T> T record(Class<T> type, Node node, String path) {
        Map<String, NodeTuple> entries = entries(node, path, keysOf(type));
        RecordComponent[] components = type.getRecordComponents();
        @Nullable Object[] values = new Object[components.length];
        Set<String> replaced = new HashSet<>();
        boolean failed = false;
        for (int i = 0; i < components.length; i++) {
            RecordComponent component = components[i];
            NodeTuple entry = entries.get(component.getName());
            boolean optional = component.getAnnotatedType().isAnnotationPresent(Nullable.class);
            boolean collection = component.getType() == List.class || component.getType() == Map.class;
            if (entry == null && (optional || collection)) {
                values[i] = optional ? null : component.getType() == List.class ? List.of() : Map.of();
            } else if (entry == null || !optional || !meansNone(component, entry.getValueNode())) {
                values[i] = attempt(() -> value(
                        component.getGenericType(),
                        required(entries, component.getName(), node, path),
                        child(path, component.getName())));
                failed |= values[i] == null && !useDefault(type, component.getName(), path, values, replaced);
            }
        }
        if (failed) {
            throw allErrors();
        }
        if (checksLabels && type == Selector.class) {
            LabelSyntax.check(this, entries, path);
        }
        if (type == Selector.class && isEmptied(node, entries)) {
            return type.cast(Selector.NOTHING);
        }
        return construct(type, values, replaced, node, path);
    }

    /** A literal {} is meant, and matches everything. */
    private static boolean isEmptied(Node selector, Map<String, NodeTuple> entries) {
        return YamlTrees.isEmpty(selector) && (YamlTrees.isNull(selector) || !entries.isEmpty());
    }

    /** A null in place of a list or a selector is what commenting out its last entry leaves, so that is an empty one. */
    private static boolean meansNone(RecordComponent component, Node value) {
        return YamlTrees.isNull(value) && component.getType() != List.class && component.getType() != Selector.class;
    }

    /** A record refuses only its first wrong value, so it is tried again without that one. */
    private <T> T construct(Class<T> type, @Nullable Object[] values, Set<String> replaced, Node node, String path) {
        try {
            return type.cast(type.getConstructors()[0].newInstance(values));
        } catch (ReflectiveOperationException e) {
            if (!(e.getCause() instanceof InvalidValueException invalid)) {
                throw new IllegalStateException(e);
            }
            String problem = String.valueOf(invalid.getMessage());
            List<String> involved = Stream.concat(Stream.of(invalid.key()), Stream.of(problem.split("\\W+", -1)))
                    .filter(keysOf(type)::contains)
                    .toList();
            // A conflict with a value that only stands in for a wrong one is not the author's.
            if (errors.isEmpty() || Collections.disjoint(involved, replaced)) {
                NodeTuple entry = entries(node, path, null).get(invalid.key());
                boolean written = entry != null && entry.getKeyNode().getStartMark() != null;
                note(entry != null && written ? entry.getKeyNode() : node, child(path, invalid.key()), problem);
            }
            for (String key : involved) {
                if (useDefault(type, key, path, values, replaced)) {
                    return construct(type, values, replaced, node, path);
                }
            }
            throw allErrors();
        }
    }

    /** False if that key has no default, or has been given it already. */
    private boolean useDefault(
            Class<?> type, String key, String path, @Nullable Object[] values, Set<String> replaced) {
        String full = child(path, key);
        Node standard =
                YamlTrees.at(defaults, withoutPool(full).split("\\.", -1)).orElse(null);
        if (standard == null || !replaced.add(key)) {
            return false;
        }
        int index = keysOf(type).indexOf(key);
        values[index] = YamlTrees.isNull(standard)
                ? null
                : value(type.getRecordComponents()[index].getGenericType(), standard, full);
        return true;
    }

    private static String withoutPool(String path) {
        return path.replaceFirst("^pools\\[\\d+]\\.policy\\.", "");
    }

    Object value(Type type, Node node, String path) {
        if (type instanceof ParameterizedType generic && generic.getRawType().equals(List.class)) {
            List<Node> items = items(node, path);
            List<Object> values = IntStream.range(0, items.size())
                    .mapToObj(i -> attempt(
                            () -> value(generic.getActualTypeArguments()[0], items.get(i), path + "[" + i + "]")))
                    .filter(Objects::nonNull)
                    .toList();
            if (values.size() < items.size()) {
                throw allErrors();
            }
            return values;
        }
        if (!(type instanceof Class<?> plain)) {
            Map<String, String> labels = new TreeMap<>();
            entries(node, path, null)
                    .forEach((key, entry) -> labels.put(key, text(entry.getValueNode(), child(path, key))));
            return Collections.unmodifiableMap(labels);
        }
        if (plain.isEnum()) {
            List<String> spellings = Arrays.stream(plain.getEnumConstants())
                    .map(constant -> ((Spelled) constant).spelling())
                    .toList();
            return plain.getEnumConstants()[spellings.indexOf(oneOf(node, path, spellings))];
        }
        if (plain.isRecord() && plain != Amount.class && plain != Share.class) {
            return record(plain, node, path);
        }
        String text = text(node, path);
        try {
            return Scalars.parse(plain, text);
        } catch (BadInputException e) {
            throw error(node, path, String.valueOf(e.getMessage()));
        }
    }

    /** The entries of a mapping, in order. Null for {@code known} allows any key. */
    Map<String, NodeTuple> entries(Node node, String path, @Nullable List<String> known) {
        Map<String, NodeTuple> entries = new LinkedHashMap<>();
        if (YamlTrees.isNull(node)) {
            return entries;
        }
        if (!(node instanceof MappingNode mapping)) {
            throw error(
                    node,
                    path,
                    "must be a section of `key: value` lines" + (known == null ? "" : ", with keys among " + known));
        }
        for (NodeTuple entry : mapping.getValue()) {
            String key = text(entry.getKeyNode(), path);
            if (known != null && !known.contains(key)) {
                note(entry.getKeyNode(), child(path, key), "is not a known key; " + suggestion(key, known));
            } else if (entries.put(key, entry) != null) {
                note(entry.getKeyNode(), child(path, key), "is given twice");
            }
        }
        return entries;
    }

    Node required(Map<String, NodeTuple> entries, String key, Node parent, String path) {
        NodeTuple entry = entries.get(key);
        if (entry == null) {
            throw error(parent, child(path, key), "is missing");
        }
        return entry.getValueNode();
    }

    List<Node> items(Node node, String path) {
        if (node instanceof SequenceNode list) {
            return list.getValue();
        }
        if (YamlTrees.isNull(node)) {
            return List.of();
        }
        throw error(node, path, "must be a list, as in [a, b]");
    }

    String text(Node node, String path) {
        if (node instanceof ScalarNode scalar && !YamlTrees.isNull(node)) {
            return scalar.getValue().strip();
        }
        throw error(node, path, "needs a single value");
    }

    String oneOf(Node node, String path, List<String> choices) {
        String text = text(node, path);
        return choices.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> error(node, path, "cannot be '" + text + "'; " + suggestion(text, choices)));
    }

    private static String suggestion(String typed, List<String> choices) {
        ToIntFunction<String> distance = choice -> LevenshteinDistance.getDefaultInstance()
                .apply(typed.toLowerCase(Locale.ROOT), choice.toLowerCase(Locale.ROOT));
        String nearest = Collections.min(choices, Comparator.comparingInt(distance));
        return distance.applyAsInt(nearest) <= Math.max(2, nearest.length() / 2)
                ? "did you mean '" + nearest + "'?"
                : "choose from " + String.join(", ", choices);
    }

    BadInputException error(Node node, String path, String problem) {
        note(node, path, problem);
        return allErrors();
    }

    /** Pools inherit the rest of the file, and its mistakes with it. Each is told once. */
    void note(Node node, String path, String problem) {
        String key = withoutPool(path);
        errors.putIfAbsent(List.of(place(node), key, problem), place(node) + ": " + path + " " + problem);
    }

    String place(Node node) {
        return YamlTrees.place(source, node);
    }

    private static String child(String path, String key) {
        return path.isEmpty() ? key : path + "." + key;
    }
}
