package dev.spillway.model;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes users write them: 500ms, 30s, 1h30m, and also 2d and 1w. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\G\\s*(\\d{1,9}(?:\\.\\d{1,9})?)\\s*(ms|s|m|h|d|w)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L, "w", 604_800_000L);

    private Durations() {}

    public static Duration parse(String text) {
        return tryParse(text)
                .orElseThrow(() -> new BadInputException(
                        "'" + text + "' is not a duration; write it with a unit, as in 500ms, 30s, 1h30m or 2d"));
    }

    public static Optional<Duration> tryParse(String text) {
        String stripped = text.strip();
        if (stripped.equals("0")) {
            return Optional.of(Duration.ZERO);
        }
        double millis = 0;
        int end = -1;
        for (Matcher part = PART.matcher(stripped); part.find(); end = part.end()) {
            millis += Double.parseDouble(part.group(1)) * requireNonNull(MILLIS.get(part.group(2)));
        }
        return end == stripped.length() ? Optional.of(Duration.ofMillis(Math.round(millis))) : Optional.empty();
    }
}
