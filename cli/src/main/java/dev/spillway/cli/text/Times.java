package dev.spillway.cli.text;

import dev.spillway.model.BadInputException;
import dev.spillway.model.Durations;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;

/** Times as people type them, and as Spillway prints them: RFC 3339 in UTC. */
public final class Times {
    private Times() {}

    public static String format(long timeMillis) {
        return Instant.ofEpochMilli(timeMillis).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** Takes "now", a duration ago, a date (midnight UTC), or a date and time with its zone. */
    public static long parse(String text, long nowMillis) {
        String typed = text.strip();
        Optional<Duration> ago = Durations.tryParse(
                typed.equalsIgnoreCase("now")
                        ? "0"
                        : typed.replaceFirst("^-", "").replaceFirst("\\s+ago$", ""));
        if (ago.isPresent()) {
            return nowMillis - ago.get().toMillis();
        }
        String iso = typed.toUpperCase(Locale.ROOT)
                .replaceFirst(" ?UTC$", "Z")
                .replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T")
                .replaceFirst(" ?([-+]\\d\\d):?(\\d\\d)$", "$1:$2");
        try {
            return OffsetDateTime.parse(iso.contains("T") ? iso : iso + "T00:00Z")
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            String zone = iso.matches(".*T[\\d:.]+") ? " has no time zone, so it" : "";
            throw new BadInputException(
                    "'" + text + "'" + zone
                            + " is not a time; write 2h for two hours ago, or RFC 3339 as in 2026-03-01T14:30:00Z",
                    e);
        }
    }
}
