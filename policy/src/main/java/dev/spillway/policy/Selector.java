package dev.spillway.policy;

import static dev.spillway.policy.InvalidValueException.require;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Kubernetes label selector. As in Kubernetes, {@code {}} matches everything. */
public record Selector(Map<String, String> matchLabels, List<Requirement> matchExpressions) {
    /** What is left of a selector whose entries were all taken out. No label has an empty key. */
    public static final Selector NOTHING =
            new Selector(Map.of(), List.of(new Requirement("", Operator.EXISTS, List.of())));

    /** One term of a label selector or of a node affinity. */
    public record Requirement(String key, Operator operator, List<String> values) {
        public Requirement {
            boolean takesValues = operator != Operator.EXISTS && operator != Operator.DOES_NOT_EXIST;
            require(
                    takesValues != values.isEmpty(),
                    "values",
                    takesValues ? "must not be empty with this operator" : "must be left out with this operator");
        }

        boolean matches(Map<String, String> labels) {
            String value = labels.get(key);
            return switch (operator) {
                case IN -> value != null && values.contains(value);
                case NOT_IN -> value == null || !values.contains(value);
                case EXISTS -> value != null;
                case DOES_NOT_EXIST -> value == null;
                case GT -> compareNumber(value) > 0;
                case LT -> compareNumber(value) < 0;
            };
        }

        private int compareNumber(@Nullable String value) {
            try {
                return value == null ? 0 : Long.compare(Long.parseLong(value), Long.parseLong(values.get(0)));
            } catch (NumberFormatException e) {
                return 0;
            }
        }
    }

    /** The operators of Kubernetes selectors. */
    public enum Operator implements Spelled {
        IN("In"),
        NOT_IN("NotIn"),
        EXISTS("Exists"),
        DOES_NOT_EXIST("DoesNotExist"),
        GT("Gt"),
        LT("Lt");

        private final String spelling;

        Operator(String spelling) {
            this.spelling = spelling;
        }

        @Override
        public String spelling() {
            return spelling;
        }
    }

    public boolean matches(Map<String, String> labels) {
        return labels.entrySet().containsAll(matchLabels.entrySet())
                && matchExpressions.stream().allMatch(term -> term.matches(labels));
    }

    boolean isEmpty() {
        return (matchLabels.isEmpty() && matchExpressions.isEmpty()) || equals(NOTHING);
    }
}
