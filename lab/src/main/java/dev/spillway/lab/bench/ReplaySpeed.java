package dev.spillway.lab.bench;

import dev.spillway.cli.Spillway;
import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Coverage;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.BusyNode;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.model.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The CLI replays a node-day in a 64 MiB heap. Times include the JVM's start. */
final class ReplaySpeed {
    private static final int DAY_SECONDS = 86_400;
    private static final int ROUNDS = 3;

    /** For the machine that docs/evidence.md names. */
    private static final double TARGET_SECONDS = 2.65;

    private ReplaySpeed() {}

    static void measure(Scorecard scorecard, Path folder) throws IOException, InterruptedException {
        Path bundle = folder.resolve("day.zip");
        BundleWriter.write(new Modelled(DAY_SECONDS), Span.ALL, bundle);
        Path compact = folder.resolve("compact-day.zip");
        try (Bundle day = new Bundle(bundle)) {
            BundleWriter.write(day, Span.ALL, compact, true);
        }
        double[] packed = new double[ROUNDS];
        double[] whole = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            packed[round] = seconds(compact, DAY_SECONDS);
            whole[round] = seconds(bundle, DAY_SECONDS);
        }
        Path one = folder.resolve("one.zip");
        BundleWriter.write(new Modelled(1), Span.ALL, one);
        scorecard.row(
                median(whole) <= TARGET_SECONDS,
                "Replay of a node-day",
                text(whole, bundle) + "; compact " + text(packed, compact)
                        + String.format(Locale.ROOT, "; of one sample %.1f s", seconds(one, 1)),
                "");
    }

    private static double median(double[] seconds) {
        return Latency.percentile(seconds, 0.5);
    }

    private static String text(double[] seconds, Path bundle) throws IOException {
        return String.format(Locale.ROOT, "%.1f s from %s", median(seconds), Units.bytes((double) Files.size(bundle)));
    }

    private static double seconds(Path bundle, int samples) throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        String said = Child.run(
                Map.of(),
                Tools.JAVA,
                "@" + Tools.ROOT.resolve("cli/src/main/jib/app/jvm.options"),
                "-Xmx64m",
                "-cp",
                Tools.ROOT.resolve("cli/target/spillway-cli.jar") + ":" + Tools.ROOT.resolve("cli/target/lib/*"),
                Spillway.class.getName(),
                "replay",
                bundle.toString());
        if (!said.contains(samples + " samples, ")) {
            throw new IllegalStateException("the replay was incomplete: " + said);
        }
        return (System.nanoTime() - startNanos) / 1e9;
    }

    private record Modelled(int seconds) implements History {
        @Override
        public void samples(Span span, Consumer<Logged<Sample>> sink) {
            BusyNode node = new BusyNode("node", 110, false);
            IntStream.range(0, seconds)
                    .forEach(second -> sink.accept(new Logged<>(0, second, second * 1000L, node.next())));
        }

        @Override
        public void decisions(Span span, Consumer<Logged<Decision>> sink) {}

        @Override
        public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {}

        @Override
        public Span span() {
            return Span.ALL;
        }

        @Override
        public long nowMillis() {
            return seconds * 1000L;
        }

        @Override
        public Coverage coverage() {
            return new Coverage(Map.of(), 0);
        }

        @Override
        public void close() {}
    }
}
