package dev.spillway.lab.guest;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the guest's kernel said of the pods over some time, as lab/guest/watch.c printed it. Times are the guest's uptime. */
public record Readings(List<Reading> all) {
    /** A limit of "max" is -1, and so is the work of a pod that is not warm yet. */
    public record Reading(
            double seconds,
            String pod,
            long work,
            long usedBytes,
            long fenceBytes,
            long wallBytes,
            long fenceEvents,
            long oomKills) {
        static Reading parse(String line) {
            String[] words = line.split(" ", -1);
            long[] numbers = List.of(words).subList(2, 8).stream()
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new Reading(
                    Double.parseDouble(words[0]),
                    words[1],
                    numbers[0],
                    numbers[1],
                    numbers[2],
                    numbers[3],
                    numbers[4],
                    numbers[5]);
        }

        public boolean metFence() {
            return fenceEvents > 0;
        }

        /** For a pod with no limit of its own. */
        public boolean isFencedAndWalled() {
            return fenceBytes >= 0 && wallBytes >= 0;
        }
    }

    /** A last line that is still being written is left out. */
    public static Readings parse(String text) {
        return new Readings(text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(Reading::parse)
                .toList());
    }

    public double endSeconds() {
        return all.isEmpty() ? 0 : all.get(all.size() - 1).seconds();
    }

    public Readings since(double seconds) {
        return new Readings(
                all.stream().filter(reading -> reading.seconds() >= seconds).toList());
    }

    public Optional<Reading> first(String pod, Predicate<Reading> test) {
        return all.stream()
                .filter(reading -> reading.pod().equals(pod))
                .filter(test)
                .findFirst();
    }

    public Optional<Reading> last(String pod, Predicate<Reading> test) {
        return all.stream()
                .filter(reading -> reading.pod().equals(pod))
                .filter(test)
                .reduce((earlier, later) -> later);
    }

    public Optional<Reading> last(String pod) {
        return last(pod, reading -> true);
    }

    /** A pod that went away did nothing from then on. */
    public double workPerSecond(String pod) {
        return first(pod, reading -> reading.seconds() < endSeconds())
                .map(first -> (last(pod).orElseThrow().work() - first.work()) / (endSeconds() - first.seconds()))
                .orElse(0.0);
    }

    /** The longest time in which the pod finished no work. */
    public double longestStallSeconds(String pod) {
        return all.stream()
                .filter(reading -> reading.pod().equals(pod))
                .collect(Collectors.groupingBy(Reading::work, Collectors.summarizingDouble(Reading::seconds)))
                .values()
                .stream()
                .mapToDouble(times -> times.getMax() - times.getMin())
                .max()
                .orElse(0);
    }

    /** How often the kernel found the pod over its fence in this time. */
    public long fenceEvents(String pod) {
        return first(pod, reading -> true)
                .map(first -> last(pod).orElseThrow().fenceEvents() - first.fenceEvents())
                .orElse(0L);
    }

    /** From when the test first failed until it held for good, if it holds at the end. */
    public Optional<Double> lapseSeconds(String pod, Predicate<Reading> test) {
        return settledSeconds(pod, test)
                .map(settled -> settled
                        - first(pod, test.negate()).map(Reading::seconds).orElse(settled));
    }

    /** When the test began to hold for good, if it holds at the end. */
    public Optional<Double> settledSeconds(String pod, Predicate<Reading> test) {
        double failedSeconds = last(pod, test.negate()).map(Reading::seconds).orElse(-1.0);
        return first(pod, reading -> reading.seconds() > failedSeconds).map(Reading::seconds);
    }
}
