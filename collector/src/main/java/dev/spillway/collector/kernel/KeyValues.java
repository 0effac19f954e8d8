package dev.spillway.collector.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file of "key number" lines: vmstat, memory.stat, memory.events, and both forms of meminfo, whose kB become bytes. */
record KeyValues(Map<String, Long> values) {
    /** No real reading comes near this, and sums of smaller ones cannot overflow. */
    private static final long LARGEST = 1L << 56;

    static KeyValues parse(@Nullable String text) {
        Map<String, Long> values = new HashMap<>();
        for (List<String> line : words(text)) {
            List<String> words = line.size() > 2 && line.get(0).equals("Node") ? line.subList(2, line.size()) : line;
            Long value = words.size() < 2
                    ? null
                    : number(words.get(1), words.size() > 2 && words.get(2).equals("kB") ? 1024 : 1);
            if (value != null) {
                String key = words.get(0);
                values.put(key.endsWith(":") ? key.substring(0, key.length() - 1) : key, value);
            }
        }
        return new KeyValues(values);
    }

    /** The words of each line that has any. Control characters, such as a trailing NUL, separate words. */
    static List<List<String>> words(@Nullable String text) {
        List<List<String>> lines = new ArrayList<>();
        List<String> line = new ArrayList<>(4);
        for (int start = 0, i = 0; text != null && i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : '\n';
            if (c <= ' ') {
                if (i > start) {
                    line.add(text.substring(start, i));
                }
                start = i + 1;
            }
            if (c == '\n' && !line.isEmpty()) {
                lines.add(line);
                line = new ArrayList<>(4);
            }
        }
        return lines;
    }

    /** A whole number times a unit; null for anything else, such as "max", a negative or cgroup v1's "unlimited". */
    static @Nullable Long number(@Nullable String text, long unit) {
        String digits = text == null ? "" : text.trim();
        if (digits.isEmpty() || digits.length() > 18) {
            return null;
        }
        long value = 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = digits.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return null;
            }
            value = value * 10 + digit;
        }
        return value > LARGEST / unit ? null : value * unit;
    }

    @Nullable
    Long get(String key) {
        return values.get(key);
    }

    long orZero(String key) {
        return values.getOrDefault(key, 0L);
    }

    /** The sum of those keys that are present; null if none is. */
    @Nullable
    Long sum(String... keys) {
        Long sum = null;
        for (String key : keys) {
            sum = plus(sum, values.get(key));
        }
        return sum;
    }

    static @Nullable Long plus(@Nullable Long a, @Nullable Long b) {
        return a == null ? b : Long.valueOf(a + requireNonNullElse(b, 0L));
    }

    /** Refaults, whether the kernel splits them into file and anonymous or not. */
    @Nullable
    Long refaultPages(String prefix) {
        return sum(
                prefix + "workingset_refault", prefix + "workingset_refault_file", prefix + "workingset_refault_anon");
    }

    /** A reclaim counter, which kernels before 4.8 keep by zone. */
    @Nullable
    Long reclaimPages(String key) {
        return values.containsKey(key)
                ? values.get(key)
                : sum(key + "_dma", key + "_dma32", key + "_normal", key + "_high", key + "_movable");
    }
}
