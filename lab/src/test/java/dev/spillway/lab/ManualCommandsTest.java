package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Spillway;
import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.fleet.ModelledFleet;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.options.Commands;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/**
 * Runs every command that the manual sets out in a block, unless the block begins with "# Needs". A command that names no file reads a
 * broker that holds the demo's incident. After a "$", the lines that follow must be in its output. One that ends in "..." is the start of a line.
 */
class ManualCommandsTest {
    private static final String BLOCK = "(?m)(?<=\\n\\n)(?:    .*\\n)+";
    private static final String COMMAND =
            "(?m)^    (\\$ )?((?:\\./)?(?:spillway|mvnw|cat|kubectl|helm|docker|lab/\\w+) .*?)( +#.*)?\\n((?:    (?!\\$|\\.?/?spillway |\\./mvnw).*\\n)*)";

    @TempDir
    static Path folder;

    private static Kafka kafka;
    private static Map<String, String> placeholders;

    @BeforeAll
    static void fillTheBroker() throws IOException {
        BundleWriter.write(ModelledFleet.dryRun(), Span.ALL, folder.resolve("fleet.zip"));
        Files.writeString(folder.resolve("own.yaml"), "reserve: 256Mi");
        kafka = Fixtures.kafka(Fixtures.bootstrapServers(), 1);
        Path incident = folder.resolve("incident.zip");
        Fixtures.spillway("demo", "--whole", "--export=" + incident, "--report=" + folder.resolve("demo.html"));
        try (Bundle bundle = new Bundle(incident);
                Publisher publisher = new Publisher(kafka, Duration.ofSeconds(20))) {
            bundle.samples(Span.ALL, each -> publisher.append(kafka.samples(), "guest", each.value(), null));
            bundle.decisions(Span.ALL, each -> publisher.append(kafka.decisions(), "guest", each.value(), null));
            bundle.outcomes(Span.ALL, each -> publisher.append(kafka.outcomes(), "guest", each.value(), null));
            Decision eviction = bundle.decisionList(Span.ALL).stream()
                    .filter(decision -> decision.kind() == Kind.EVICT)
                    .findFirst()
                    .orElseThrow();
            placeholders = Map.of(
                    "NAMESPACE/POD", "lab/leaker",
                    "NAMESPACE", "lab",
                    "NODE", "guest",
                    "DECISION", eviction.id(),
                    "EPISODE", eviction.episodeId(),
                    "RESULT", "EVICTED",
                    "FILE", "own.yaml");
        }
    }

    @ParameterizedTest
    @MethodSource("dev.spillway.lab.Manual#pages")
    void everyCommandRunsOrSaysWhatItNeeds(String page) throws IOException {
        for (MatchResult block : Manual.find(BLOCK, Manual.text(page))) {
            if (!block.group().startsWith("    # Needs a ")) {
                for (MatchResult command : Manual.find(COMMAND, block.group())) {
                    run(command.group(2), String.valueOf(command.group(3)), command.group(4));
                }
            }
        }
    }

    private static void run(String line, String comment, String shown) throws IOException {
        List<String> words = Stream.of(line.split(" ", -1))
                .map(word -> placeholders.getOrDefault(word, word))
                .map(word -> word.matches("[-\\w]+\\.(zip|yaml|json|html)")
                        ? folder.resolve(word).toString()
                        : word.endsWith(".tar.gz") ? Tools.ROOT.resolve(word).toString() : word)
                .collect(Collectors.toCollection(ArrayList::new));
        String program = words.remove(0);
        if (program.equals("cat")) {
            Files.writeString(Path.of(words.get(0)), shown.replaceAll("(?m)^    ", ""));
        } else if (!line.equals("./mvnw verify")) {
            assertThat(program).as("%s must be run, or say what it needs", line).endsWith("spillway");
            addWhatTheReaderWould(words);
            if (words.get(0).equals("ui") || words.contains("--ui")) {
                serve(words);
                return;
            }
            Ran ran = Fixtures.spillway(words.toArray(String[]::new));
            assertThat(ran.exitCode())
                    .as("%s: %s%s", line, ran.out(), ran.err())
                    .isEqualTo(comment.contains("exits 1") ? 1 : 0);
            plain(shown)
                    .filter(expected -> !expected.equals("..."))
                    .forEach(expected -> assertThat(plain(ran.out().replace(folder + "/", "")))
                            .as("%s prints %s", line, expected)
                            .anyMatch(printed -> expected.endsWith("...")
                                    ? printed.startsWith(
                                            expected.replace("...", "").strip())
                                    : printed.equals(expected)));
        }
    }

    private static void addWhatTheReaderWould(List<String> words) {
        int servers = words.indexOf("--bootstrap-servers");
        if (servers >= 0) {
            words.subList(servers, servers + 2).clear();
        }
        boolean readsAFile = words.contains("--bundle")
                || (words.size() > 1 && words.get(1).endsWith(".zip"))
                || List.of("demo", "policy").contains(words.get(0));
        words.addAll(readsAFile ? List.of() : List.of(Fixtures.flags(kafka)));
        words.addAll(words.get(0).equals("demo") ? List.of("--report=" + folder.resolve("demo.html")) : List.of());
    }

    private static void serve(List<String> words) throws IOException {
        int port = Ports.free();
        List<String> command = new ArrayList<>(List.of(
                Tools.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Spillway.class.getName()));
        command.addAll(words);
        command.add("--http=127.0.0.1:" + port);
        try (Child server = new Child(folder.resolve(port + ".log"), Map.of(), command)) {
            Tools.await(
                    words + " to serve",
                    () -> Tools.get(port, "/api/fleet").body().contains("guest"));
            server.process().destroy();
            server.process().onExit().join();
        }
    }

    /** Without what differs from run to run: the time of day, and the width of columns. */
    private static Stream<String> plain(String text) {
        return text.lines()
                .map(line -> line.strip().replaceAll("20\\d\\d-\\S+Z", "TIME").replaceAll(" +", " "));
    }

    /** Covers the commands in sentences and tables too, and those that need a cluster. */
    @ParameterizedTest
    @MethodSource("dev.spillway.lab.Manual#pages")
    void everyCommandAndFlagThatItNamesExists(String page) throws IOException {
        for (String line : Manual.words("(?m)(?:^    (?:\\$ )?|`)(?:\\./)?spillway ([^`#\\n]+)", page)) {
            CommandLine command = Commands.of(new Spillway());
            String[] words = line.split(" +", -1);
            assertThat(words[0].equals("--help") || command.getSubcommands().containsKey(words[0]))
                    .as(line)
                    .isTrue();
            for (String word : words) {
                command = command.getSubcommands().getOrDefault(word, command);
                if (word.startsWith("-")) {
                    assertThat(command.getCommandSpec().optionsMap()).as(line).containsKey(word.split("=", 2)[0]);
                }
            }
        }
    }
}
