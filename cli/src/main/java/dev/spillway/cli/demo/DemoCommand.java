package dev.spillway.cli.demo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Words;
import dev.spillway.cli.ui.PageServer;
import dev.spillway.cli.ui.SavedPage;
import dev.spillway.cli.ui.UiCommand;
import dev.spillway.cli.ui.UiPipeline;
import dev.spillway.collector.trace.Trace;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Sample;
import dev.spillway.model.Units;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.service.Resources;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The whole pipeline on a recording. */
@Command(
        name = "demo",
        description = "Play a kernel recording through a real broker and the three real services. Needs no cluster.")
public final class DemoCommand implements Callable<Integer> {
    private static final long SHOW_EVERY_MILLIS = 5_000;
    private static final int BAR_CHARS = 20;

    @Parameters(
            arity = "0..1",
            paramLabel = "TRACE",
            description = "A trace (folder or .tar.gz). Default: the bundled numa-leak.")
    private @Nullable Path input;

    @Option(
            names = "--policy",
            paramLabel = "NAME|FILE",
            defaultValue = "default",
            description = "Default: ${DEFAULT-VALUE}.")
    private String policy;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            defaultValue = "spillway-demo.html",
            description = "Where to write the report. Default: ${DEFAULT-VALUE}.")
    private Path report;

    @Option(
            names = "--export",
            paramLabel = "FILE.zip",
            description = "Also save the run as a bundle, to try audit, explain and replay on.")
    private @Nullable Path export;

    @Option(
            names = "--whole",
            description =
                    "Play the bundled recording on after the eviction, into the OOM kill that it would have prevented. A TRACE, and JSON output, always play whole.")
    private boolean whole;

    @Option(names = "--ui", description = "Play in real time into the fleet's page, and keep serving it until stopped.")
    private boolean ui;

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            defaultValue = UiCommand.USUAL_ADDRESS,
            description = "Where --ui listens. Default: ${DEFAULT-VALUE}.")
    private String address;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException, InterruptedException {
        PolicySet policies = PolicyFiles.load(policy);
        Narrator narrator = new Narrator(output.isJson());
        try (Resources resources = new Resources().closedOnExit()) {
            Path scratch = Files.createTempDirectory("spillway-demo");
            resources.add(() -> org.apache.commons.io.file.PathUtils.deleteDirectory(scratch));
            Trace trace = resources.add(Trace.open(input != null ? input : bundled(scratch)));
            narrator.say("Playing " + (input == null ? "numa-leak" : input) + ", a recording of a real kernel, "
                    + (ui ? "in" : "faster than") + " real time, through a real Kafka");
            narrator.say("broker and the real collector, ranker and actuator. The cluster is a small one in memory.");
            narrator.say("A recording cannot react, so a pod goes on growing where the kernel would have slowed it"
                    + (narrator.stopsAtEviction() ? ". The demo stops at an eviction." : ", and after its eviction."));
            Kafka kafka = resources
                    .add(new EmbeddedBroker(scratch.resolve("kafka"), 0, Map.of()))
                    .withTopics(1);
            UiPipeline page = ui ? resources.add(UiPipeline.following(kafka, Span.ALL, true)) : null;
            if (page != null) {
                narrator.say("Watch it at "
                        + resources.add(new PageServer(address, Set.of(), page)).url());
            }
            Playback.play(kafka, trace, policies, narrator);
            if (page != null) {
                page.freeze("The demo has ended");
            }
            narrator.say("");
            narrator.say(
                    narrator.evicted.isEmpty()
                            ? "Nobody was evicted."
                            : "Evicted: " + String.join(", ", narrator.evicted) + ".");
            KafkaHistory history = new KafkaHistory(kafka);
            SavedPage.writeReport(history, Span.ALL, report);
            narrator.say("Report: " + report);
            if (export != null) {
                BundleWriter.write(history, Span.ALL, export);
                narrator.say("Bundle: " + export);
            }
            if (ui) {
                narrator.say("The page stays up. Stop it with Ctrl-C.");
                new CountDownLatch(1).await();
            }
        }
        return 0;
    }

    private static Path bundled(Path scratch) throws IOException {
        try (InputStream in = requireNonNull(DemoCommand.class.getResourceAsStream("numa-leak.tar.gz"))) {
            Files.copy(in, scratch.resolve("numa-leak.tar.gz"));
        }
        return scratch.resolve("numa-leak.tar.gz");
    }

    private final class Narrator implements Playback.Audience {
        private final boolean json;
        private final List<String> evicted = new ArrayList<>();
        private final Set<String> toldEpisodes = new HashSet<>();
        private volatile String lastSummary = "";
        private long nextShowMillis;

        Narrator(boolean json) {
            this.json = json;
        }

        @Override
        public boolean wantsRealTime() {
            return ui;
        }

        boolean stopsAtEviction() {
            return input == null && !whole && !json;
        }

        @Override
        public boolean hasSeenEnough() {
            return stopsAtEviction() && !evicted.isEmpty();
        }

        void say(String text) {
            if (json) {
                output.note(text);
            } else {
                output.line(text);
            }
        }

        @Override
        public void sample(Sample sample, long elapsedMillis) {
            if (json || elapsedMillis + 500 < nextShowMillis) {
                return;
            }
            if (nextShowMillis == 0) {
                say("");
                say("  time  headroom");
            }
            nextShowMillis = (Math.round((double) elapsedMillis / SHOW_EVERY_MILLIS) + 1) * SHOW_EVERY_MILLIS;
            say(clock(elapsedMillis)
                    + sample.numaNodes().stream()
                            .filter(numa -> !numa.deviceMemory())
                            .map(numa -> {
                                long headroomBytes = requireNonNullElse(numa.headroomBytes(), 0L);
                                int filled = (int) Math.max(
                                        0,
                                        Math.min(
                                                BAR_CHARS,
                                                Math.round((double) BAR_CHARS
                                                        * headroomBytes
                                                        / Math.max(1, numa.usableBytes()))));
                                return String.format(
                                        Locale.ROOT,
                                        "NUMA %d %s%s %9s",
                                        numa.id(),
                                        "#".repeat(filled),
                                        ".".repeat(BAR_CHARS - filled),
                                        Units.bytes((double) headroomBytes));
                            })
                            .collect(Collectors.joining("   ")));
        }

        @Override
        public void decision(Decision decision, long elapsedMillis) {
            if (json) {
                output.json(Json.decision(decision).put("elapsedSeconds", elapsedMillis / 1e3));
                return;
            }
            lastSummary = decision.summary();
            say(clock(elapsedMillis) + decision.kind() + ": " + decision.summary());
            if (toldEpisodes.add(decision.episodeId() + (decision.kind() == Kind.EVICT))
                    && decision.kind() != Kind.OOM_KILL) {
                Words.reasons(decision, 8).forEach(line -> say("        " + line));
            }
        }

        @Override
        public void outcome(Logged<Outcome> outcome) {
            PodRef pod = outcome.value().pod();
            if (outcome.value().result() == Result.EVICTED && pod != null) {
                evicted.add(pod.path());
            }
            if (json) {
                output.json(Json.outcome(outcome));
            } else {
                String text = Words.outcome(outcome.value());
                String detail = outcome.value().detail();
                say("        => "
                        + (!detail.isEmpty() && lastSummary.contains(detail) ? text.replace(": " + detail, "") : text));
            }
        }

        private static String clock(long elapsedMillis) {
            return String.format(Locale.ROOT, "%4d s  ", Math.round(elapsedMillis / 1e3));
        }
    }
}
