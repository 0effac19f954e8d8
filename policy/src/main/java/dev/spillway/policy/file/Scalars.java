package dev.spillway.policy.file;

import dev.spillway.model.BadInputException;
import dev.spillway.model.Durations;
import dev.spillway.policy.Amount;
import dev.spillway.policy.Share;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;

/** The single values of a policy file. What could mean two things is refused. */
final class Scalars {
    private static final String NUMBER = "\\d{1,15}(\\.\\d{1,15})?|\\.\\d{1,15}";
    private static final String QUANTITY = "(" + NUMBER + ")([kMGTP]|[KMGTP]i|[eE]\\d{1,2})?";

    private Scalars() {}

    static Object parse(Class<?> type, String text) {
        if (type == String.class) {
            return text;
        } else if (type == Duration.class) {
            return Durations.tryParse(text)
                    .orElseThrow(() -> invalid(text, "a duration with a unit, as in 30s, 5m or 1h30m"));
        } else if (type == Share.class) {
            return new Share(fraction(text));
        } else if (type == Amount.class) {
            return amount(text);
        } else if (type == boolean.class) {
            return flag(text);
        } else if (type == double.class) {
            return Double.valueOf(matching(text, NUMBER, "a number, as in 1.5"));
        } else if (type == int.class) {
            return Integer.valueOf(matching(text, "\\d{1,9}", "a whole number, 0 or more"));
        }
        return Long.valueOf(matching(text, "\\d{1,18}", "a whole number, 0 or more"));
    }

    private static Amount amount(String text) {
        String[] terms = text.split(" *\\+ *", 2);
        if (terms.length == 1) {
            return text.endsWith("%") ? new Amount(fraction(text), 0) : new Amount(0, bytes(text));
        }
        int share = terms[0].endsWith("%") ? 0 : 1;
        return new Amount(fraction(terms[share]), bytes(terms[1 - share]));
    }

    private static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw invalid(text, "true or false");
        };
    }

    private static double fraction(String text) {
        String expected = "a percentage from 0% to 100%, as in 2.5%";
        BigDecimal percent = new BigDecimal(
                matching(text, "(" + NUMBER + ") ?%", expected).replace("%", "").strip());
        if (percent.doubleValue() > 100) {
            throw invalid(text, expected);
        }
        return percent.movePointLeft(2).doubleValue();
    }

    private static long bytes(String text) {
        String expected = "a percentage, as in 30%, or a Kubernetes quantity with its unit, as in 512Mi";
        double bytes = new Quantity(matching(text.replaceFirst(" (?=[A-Za-z])", ""), QUANTITY, expected))
                .getNumericalAmount()
                .doubleValue();
        // A bare 30 or 0.3 is a percentage that lost its sign far more often than it is a few bytes.
        if ((bytes > 0 && bytes < 1000) || bytes > (double) (1L << 50)) {
            throw invalid(text, expected);
        }
        return (long) Math.ceil(bytes);
    }

    private static String matching(String text, String pattern, String expected) {
        if (!text.matches(pattern)) {
            throw invalid(text, expected);
        }
        return text;
    }

    private static BadInputException invalid(String text, String expected) {
        return new BadInputException("cannot be '" + text + "'; it takes " + expected);
    }
}
