package dev.spillway.policy;

import dev.spillway.model.Durations;
import java.time.Duration;

/** A policy value is out of range. The file reader adds the line. */
public final class InvalidValueException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String key;

    private InvalidValueException(String key, String message) {
        super(message);
        this.key = key;
    }

    public String key() {
        return key;
    }

    static void require(boolean holds, String key, String message) {
        if (!holds) {
            throw new InvalidValueException(key, message);
        }
    }

    static void requireBetween(Duration value, String key, String least, String most) {
        require(
                value.compareTo(Durations.parse(least)) >= 0 && value.compareTo(Durations.parse(most)) <= 0,
                key,
                "must be between " + least + " and " + most);
    }
}
