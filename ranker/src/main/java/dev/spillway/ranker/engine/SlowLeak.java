package dev.spillway.ranker.engine;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Candidate;
import dev.spillway.model.Growth;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Reading;
import dev.spillway.model.Rule;
import dev.spillway.model.Unit;
import dev.spillway.model.Units;
import dev.spillway.policy.Rules;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A pod whose floor keeps rising will use up the headroom within hours. That earns a warning, and blame when the time comes. */
final class SlowLeak {
    private static final int MAX_NAMED = 5;

    private SlowLeak() {}

    /** The hourly growth if it is steady, else zero. One step, whether long ago or just now, is not a leak. */
    static long bytesPerHour(Growth growth, Scope scope) {
        Long hour = growth.oneHourBytes();
        Long tenMinutes = growth.tenMinutesBytes();
        if (hour == null
                || tenMinutes == null
                || hour <= scope.bytes(scope.policy().victims().minimumSize())
                || hour > scope.moment().sample().machine().totalBytes()) {
            return 0;
        }
        boolean goingOn = tenMinutes >= hour / 24 && tenMinutes <= hour * 6 / 10;
        boolean forHours = growth.sixHoursBytes() != null && growth.sixHoursBytes() >= 3 * hour;
        return goingOn || forHours ? hour : 0;
    }

    static Optional<Finding.Warning> check(Scope scope) {
        Rules.SlowLeak rule = scope.policy().slowLeak();
        if (!rule.enabled() || scope.moment().pods().stream().allMatch(pod -> bytesPerHour(pod.growth(), scope) == 0)) {
            return Optional.empty();
        }
        double headroomBytes = Math.max(0, scope.headroomBytes());
        List<Resident> leakers = scope.residents().stream()
                .filter(resident -> resident.confined()
                        && resident.leakBytesPerHour() > 0
                        && !meetsLimitFirst(resident, headroomBytes))
                .sorted(Comparator.comparingLong(Resident::leakBytesPerHour).reversed())
                .toList();
        long bytesPerHour =
                leakers.stream().mapToLong(Resident::leakBytesPerHour).sum();
        double secondsLeft = 3600 * headroomBytes / (double) bytesPerHour;
        if (!(secondsLeft <= (double) rule.warnWithin().toSeconds())) {
            return Optional.empty();
        }
        List<Reading> readings = List.of(
                new Reading("headroom", (long) headroomBytes, null, Unit.BYTES),
                new Reading("growth in an hour", bytesPerHour, null, Unit.BYTES),
                new Reading("time left", (long) secondsLeft, rule.warnWithin().toSeconds(), Unit.SECONDS));
        List<Candidate> named = leakers.stream()
                .limit(MAX_NAMED)
                .map(leaker -> new Candidate(
                        leaker.facts().ref(),
                        true,
                        false,
                        leaker.heldBytes(),
                        leaker.heldBytes(),
                        leaker.facts().requests().memoryBytes(),
                        leaker.leakBytesPerHour() / 3600,
                        leaker.pod().binding(),
                        "grows " + Units.bytes((double) leaker.leakBytesPerHour()) + " an hour"))
                .toList();
        String summary = scope.name() + " will run out in about " + Units.seconds(secondsLeft) + ": "
                + named.get(0).pod().path() + " " + named.get(0).why() + ".";
        return Optional.of(new Finding.Warning(Rule.SLOW_LEAK, summary, readings, named));
    }

    private static boolean meetsLimitFirst(Resident resident, double headroomBytes) {
        PodUsage usage = requireNonNull(resident.pod().usage());
        return usage.limitBytes() != null && (double) (usage.limitBytes() - usage.heldBytes()) < headroomBytes;
    }
}
