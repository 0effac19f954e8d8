package dev.spillway.lab.live;

import dev.spillway.cli.Spillway;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.guest.GuestRig;
import dev.spillway.lab.guest.Workload;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.RoundOptions;
import dev.spillway.lab.rig.Rounds;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.PodRef;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The live evidence. The guest boots once, and every scenario runs once before any runs again. */
@Command(
        name = "lab/live",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Run leaks and healthy programs under Spillway's fences, on a NUMA guest with systemd and a kubelet.")
public final class Live implements Callable<Integer> {
    private static final List<String> QUICK = List.of("spike", "saver-evicted", "memcached");
    private static final Scenario CALM =
            new Scenario("calm", Scenario.Target.KEEPS_OWN_SPEED, Scenario.Twist.NONE, 8, null, List.of());

    @Option(names = "--quick", description = "A spike, an eviction and memcached, once each.")
    private boolean quick;

    @Mixin
    private RoundOptions roundOptions = new RoundOptions();

    @Option(
            names = "--policy",
            paramLabel = "NAME",
            defaultValue = "default",
            description = "A built-in policy. Default: ${DEFAULT-VALUE}.")
    private String policy = "default";

    private final Scorecard scorecard = new Scorecard();

    public static void main(String[] args) {
        System.exit(Commands.of(new Live()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Rounds chosen = chosenRounds();
        List<List<Scenario>> rounds = scenariosOf(chosen);
        Path folder = Tools.scratch("live");
        Path results = folder.resolve("results.md");
        System.err.println("Starting the guest. Logs are in " + folder + ", and each row is added to " + results);
        try (Resources resources = new Resources().closedOnExit()) {
            GuestRig rig = GuestRig.start(folder, policy, resources);
            scorecard.heading("Scenario", "Round", "Wait for the host", "Slower neighbour", "Seen");
            Map<String, Double> usualSpeeds = speedsWithoutSpillway(rig, rounds.get(0), results);
            if (!quick && rounds.get(0).contains(Scenario.CONTROL)) {
                run(rig, Scenario.CONTROL, 0, usualSpeeds, results);
            }
            for (int round = 1; round <= rounds.size(); round++) {
                for (Scenario scenario : rounds.get(round - 1)) {
                    rig.collector().start();
                    run(rig, scenario, round, usualSpeeds, results);
                }
                runLimits(rig, chosen, round, results);
                audit(rig, round, results);
            }
        }
        return scorecard.exitCode();
    }

    /** Round 0 is without Spillway. It has no target, and shows that the lab can see harm. */
    private void run(GuestRig rig, Scenario scenario, int round, Map<String, Double> usualSpeeds, Path results)
            throws IOException, InterruptedException {
        Trial trial = new Trial(rig, scenario, scenario.name() + "-" + round);
        String name = round == 0 ? scenario.name() + " without Spillway" : scenario.name();
        try {
            Report report = trial.run(usualSpeeds);
            Boolean met = round == 0 ? null : report.misses(scenario).isEmpty();
            row(
                    results,
                    met,
                    name,
                    round,
                    Scorecard.percent(trial.hostWaitShare()),
                    Scorecard.percent(report.neighbourSpeed()),
                    report.text(scenario));
        } catch (IOException | ConditionTimeoutException e) {
            row(results, false, name, round, "", "", "the run broke down: " + e.getMessage());
        }
    }

    private void runLimits(GuestRig rig, Rounds chosen, int round, Path results)
            throws IOException, InterruptedException {
        for (LimitTrial.Case each : LimitTrial.Case.values()) {
            if (chosen.includes(each.word())) {
                rig.collector().start();
                try {
                    LimitTrial.Verdict verdict = new LimitTrial(rig, each, round).run();
                    row(results, verdict.met(), each.word(), round, "", "", verdict.text());
                } catch (IOException | ConditionTimeoutException e) {
                    row(results, false, each.word(), round, "", "", "the run broke down: " + e.getMessage());
                }
            }
        }
    }

    private Rounds chosenRounds() {
        return roundOptions.rounds(
                quick,
                QUICK,
                Stream.concat(
                                Scenario.ALL.stream().map(Scenario::name),
                                Stream.of(LimitTrial.Case.values()).map(LimitTrial.Case::word))
                        .toList());
    }

    private static List<List<Scenario>> scenariosOf(Rounds rounds) {
        return IntStream.rangeClosed(1, rounds.count())
                .mapToObj(round -> (rounds.chosen().isEmpty() && round < rounds.count()
                                ? Scenario.REPEATED
                                : Scenario.ALL)
                        .stream().filter(each -> rounds.includes(each.name())).toList())
                .toList();
    }

    /** Measured once, before the collector first starts. The neighbours' speeds are those on a calm node, which comes last. */
    private Map<String, Double> speedsWithoutSpillway(GuestRig rig, List<Scenario> scenarios, Path results)
            throws IOException, InterruptedException {
        Map<String, Double> speeds = new HashMap<>();
        for (Scenario scenario : Stream.concat(
                        scenarios.stream().filter(each -> each.healthy() != null), Stream.of(CALM))
                .toList()) {
            Trial trial = new Trial(rig, scenario.withoutLeakers(), scenario.name() + "-0");
            Map<String, Double> measured = new TreeMap<>(trial.measureSpeeds());
            speeds.putAll(measured);
            measured.replaceAll((pod, speed) -> Math.round(10 * speed) / 10.0);
            row(
                    results,
                    null,
                    scenario.name() + " without Spillway",
                    0,
                    Scorecard.percent(trial.hostWaitShare()),
                    "",
                    "reads or MiB a second: " + measured);
        }
        return speeds;
    }

    /** Covers all that has run so far, and the time between runs. */
    private void audit(GuestRig rig, int round, Path results) throws IOException, InterruptedException {
        List<String> leakers = Scenario.ALL.stream()
                .flatMap(each -> each.leakers().stream())
                .map(Workload::name)
                .toList();
        List<PodRef> evicted = Trial.evictions(rig, Span.ALL);
        List<String> wrong = evicted.stream()
                .filter(pod -> !leakers.contains(pod.name()))
                .map(PodRef::path)
                .toList();
        row(
                results,
                wrong.isEmpty(),
                "victims",
                round,
                "",
                "",
                evicted.size() + " evictions; of other pods than leakers: " + wrong);

        Path bundle = results.resolveSibling("round-" + round + ".zip");
        BundleWriter.write(rig.history(), Span.ALL, bundle);
        try (Child replay = new Child(
                results.resolveSibling("replay-" + round + ".log"),
                Map.of(),
                List.of(
                        Tools.JAVA,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Spillway.class.getName(),
                        "replay",
                        bundle.toString(),
                        "--verify"))) {
            boolean match = replay.process().waitFor() == 0;
            row(
                    results,
                    match,
                    "replay --verify",
                    round,
                    "",
                    "",
                    replay.output().lines().reduce("", (earlier, later) -> later));
        }
    }

    private void row(
            Path results, @Nullable Boolean met, String name, int round, String wait, String neighbour, String seen)
            throws IOException {
        String line = seen.replaceAll("\\s+", " ");
        scorecard.row(met, name, round, wait, neighbour, line);
        String verdict = met == null ? "" : met ? "met" : "**missed**";
        Files.writeString(
                results,
                "| %s | %d | %s | %s | %s | %s |%n".formatted(name, round, wait, neighbour, line, verdict),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }
}
