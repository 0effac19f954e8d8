package dev.spillway.lab.live;

import static dev.spillway.lab.rig.Scorecard.percent;
import static dev.spillway.lab.rig.Scorecard.seconds;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What happened in one run, and the targets that it is judged by. A run that never put its target to the test misses it.
 *
 * @param neighbourSpeed the slower neighbour's, as a share of its speed without Spillway
 * @param harmed the pods, other than leakers, that ended, lost a process or were evicted
 * @param fenced the pods, other than leakers, that met a fence. Unlike a speed, this does not depend on how busy the host is
 * @param figure what the target is about: the healthy pod's share of its speed without Spillway, the longest gap in samples, or the
 *     seconds until the fence came back or was lifted. Null if that never happened, or the target has no figure
 */
record Report(
        double neighbourSpeed,
        List<String> harmed,
        List<String> fenced,
        List<Fate> leakers,
        @Nullable Double figure) {
    private static final double LEAST_NEIGHBOUR_SPEED = 0.95;
    private static final double LEAST_NEIGHBOUR_SPEED_BESIDE_HUGE_PAGES = 0.8;
    private static final double LEAST_OWN_SPEED = 0.97;
    private static final double LONGEST_GAP_SECONDS = 3;

    /** Spillway speeds nothing up. Beyond this, the host was busier for the run without it, and the comparison shows nothing. */
    private static final double MOST_OWN_SPEED = 1.1;

    /** The heartbeat must be 15 s old, and the script then has 10 s to notice. */
    private static final double LATEST_LIFT_SECONDS = 25;

    /**
     * What became of a leaker.
     *
     * @param heldSeconds when the kernel first slowed it at its fence
     * @param recorded true if a HOLD names it
     * @param evicted true if Spillway evicted it
     * @param ending how it ended, in words
     */
    record Fate(
            String pod,
            @Nullable Double heldSeconds,
            boolean recorded,
            boolean evicted,
            @Nullable Integer exitCode,
            String ending) {
        String text() {
            String hold = heldSeconds == null ? "never met a fence" : "met its fence at " + seconds(heldSeconds);
            return pod + " " + hold + (recorded ? ", HOLD" : "") + (evicted ? ", evicted" : "") + ", " + ending;
        }
    }

    /** Empty when the target is met. */
    List<String> misses(Scenario scenario) {
        List<String> misses = new ArrayList<>();
        harmed.forEach(pod -> misses.add(pod + " was killed or evicted"));
        if (!leakers.isEmpty()
                && leakers.stream().allMatch(fate -> fate.heldSeconds() == null && fate.exitCode() == null)) {
            misses.add("the leak neither met a fence nor ended");
        }
        if (scenario.target() == Scenario.Target.KEEPS_OWN_SPEED && figure != null && figure > MOST_OWN_SPEED) {
            misses.add("its run without Spillway was too slow to compare with");
        }
        boolean met = switch (scenario.target()) {
            case NEIGHBOURS_KEEP_SPEED -> neighbourSpeed >= LEAST_NEIGHBOUR_SPEED;
            case NEIGHBOURS_KEEP_MOST_SPEED -> neighbourSpeed >= LEAST_NEIGHBOUR_SPEED_BESIDE_HUGE_PAGES;
            case KEEPS_OWN_SPEED -> figure != null && figure >= LEAST_OWN_SPEED;
            case EXITS_CLEANLY -> exitedCleanly(leakers.get(0), scenario.twist() == Scenario.Twist.EVICTION);
            case NO_GAP_IN_SAMPLES -> figure != null && figure <= LONGEST_GAP_SECONDS;
            case FENCE_COMES_BACK -> figure != null && neighbourSpeed >= LEAST_NEIGHBOUR_SPEED;
            case FENCES_ARE_LIFTED -> figure != null && figure <= LATEST_LIFT_SECONDS;
        };
        if (!met) {
            misses.add("not so: "
                    + scenario.target().name().toLowerCase(Locale.ROOT).replace('_', ' '));
        }
        return misses;
    }

    /** A pod that outlasts its grace period is killed, so it cannot exit 0. */
    private static boolean exitedCleanly(Fate fate, boolean bySpillway) {
        return fate.heldSeconds() != null
                && fate.evicted() == bySpillway
                && Integer.valueOf(0).equals(fate.exitCode());
    }

    String text(Scenario scenario) {
        String time = figure == null ? "never" : seconds(figure);
        String headline = switch (scenario.target()) {
            case KEEPS_OWN_SPEED -> figure == null ? "" : percent(figure) + " of its own speed";
            case NO_GAP_IN_SAMPLES -> "longest gap in samples: " + time;
            case FENCE_COMES_BACK -> "the reload took its fence or wall away for " + time;
            case FENCES_ARE_LIFTED -> "all lifted, from the signal: " + time;
            default -> "";
        };
        return Stream.of(
                        Stream.of(headline),
                        fenced.stream().map(pod -> pod + " met its fence"),
                        leakers.stream().map(Fate::text),
                        misses(scenario).stream())
                .flatMap(parts -> parts)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }
}
