package dev.spillway.lab.rig;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A lab program's results as a Markdown table, and whether every target was met. */
public final class Scorecard {
    private boolean missed;
    private boolean tooShort;

    /** While true, rows are shown and not judged. */
    public void setTooShort(boolean value) {
        tooShort = value;
    }

    public void heading(String... columns) {
        System.out.println(
                "\n| " + String.join(" | ", columns) + " | Target |\n" + "|---".repeat(columns.length + 1) + "|");
    }

    /** Null for {@code met} marks a row that has no target. */
    public void row(@Nullable Boolean met, Object... cells) {
        missed |= !tooShort && Boolean.FALSE.equals(met);
        String verdict = met == null ? "" : tooShort ? "too short to judge" : met ? "met" : "**missed**";
        System.out.println("| " + Arrays.stream(cells).map(String::valueOf).collect(Collectors.joining(" | ")) + " | "
                + verdict + " |");
    }

    public int exitCode() {
        return missed ? 1 : 0;
    }

    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    public static String seconds(double seconds) {
        return String.format(Locale.ROOT, "%.1f s", seconds);
    }
}
