package dev.spillway.policy.pause;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A pause, kept as a ConfigMap in Spillway's namespace. Any ConfigMap of that name is one, so it can be made with kubectl.
 *
 * @param until null for a pause that lasts until someone ends it
 */
public record Pause(
        String reason,
        @Nullable String by,
        @Nullable Instant since,
        @Nullable Instant until) {
    public static final String NAME = "spillway-pause";

    /** The pause in that ConfigMap, which may be over. One whose end cannot be read never ends. */
    public static Optional<Pause> read(@Nullable ConfigMap map) {
        if (map == null) {
            return Optional.empty();
        }
        Map<String, String> data = requireNonNullElse(map.getData(), Map.of());
        String created = map.getMetadata() == null ? null : map.getMetadata().getCreationTimestamp();
        return Optional.of(new Pause(
                data.getOrDefault("reason", "no reason given"),
                data.get("by"),
                time(data.getOrDefault("since", created)),
                time(data.get("until"))));
    }

    public boolean inForceAt(Instant now) {
        return until == null || now.isBefore(until);
    }

    public ConfigMap toConfigMap() {
        Map<String, String> data = new HashMap<>(Map.of("reason", reason));
        Optional.ofNullable(by).ifPresent(name -> data.put("by", name));
        Optional.ofNullable(since).ifPresent(time -> data.put("since", time.toString()));
        Optional.ofNullable(until).ifPresent(time -> data.put("until", time.toString()));
        return new ConfigMapBuilder()
                .withNewMetadata()
                .withName(NAME)
                .endMetadata()
                .withData(data)
                .build();
    }

    /** The words that follow "paused". */
    public String text() {
        return "since " + requireNonNullElse(since, "an unknown time") + " by "
                + requireNonNullElse(by, "an unknown user") + ", until "
                + requireNonNullElse(until, "`spillway resume`") + ": " + reason;
    }

    private static @Nullable Instant time(@Nullable String text) {
        try {
            return text == null ? null : Instant.parse(text);
        } catch (DateTimeParseException e) {
            return null;
        }
    }
}
