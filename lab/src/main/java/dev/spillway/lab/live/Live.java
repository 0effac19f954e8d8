package dev.spillway.lab.live;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Prometheus;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The live evidence. */
@Command(
        name = "lab/live",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Run leaks, thrashing and healthy churn on a NUMA guest, with the kubelet alone and with Spillway enforcing, then Redis and other kinds of leak on Linux 6.12, then holds and moves. Takes about three and a half hours.")
public final class Live implements Callable<Integer> {
    private static final double LEAST_THROUGHPUT = 0.9;
    private static final double LONGEST_GAP_SECONDS = 3;

    /** The collector's RSS in KiB, and its major faults. */
    private static final String COLLECTOR_USAGE =
            "cd /proc/$(pidof java); awk '/VmRSS/ {print $2}' status; awk '{print $12}' stat";

    @Option(names = "--quick", description = "The NUMA leak alone, once in each arm.")
    private boolean quick;

    @Option(
            names = "--runs",
            description =
                    "Runs of each main scenario and each remedy in each arm, and of each on Linux 6.12. Default: 3, 3 and 1.")
    private @Nullable Integer runs;

    @Option(
            names = "--only",
            split = ",",
            description =
                    "Only scenarios whose names contain one of these words, such as thrashing, squatter or MGLRU. 6.12 picks those on Linux 6.12 without remedies, and remedy those with them.")
    private List<String> only = new ArrayList<>();

    @Option(
            names = "--baseline-runs",
            description =
                    "Runs of each remedy's scenario under the default policy and the kubelet alone. With 0, a workload's own speed is unknown, which is a miss. Default: as --runs.")
    private @Nullable Integer baselineRuns;

    private final Scorecard scorecard = new Scorecard();
    private int trials;

    private enum Target {
        NONE,
        /** No OOM kill, no wrong victim, and most of the calm throughput. */
        NO_HARM,
        /** No OOM kill, no wrong victim, no load that gives up, and Spillway itself evicts the right pod if there is one. */
        RIGHT_VICTIM,
        /** The collector goes on sampling. */
        NO_GAP
    }

    private record Run(Guest.Kind guest, Scenario scenario, boolean enforcing, Target target) {}

    public static void main(String[] args) {
        System.exit(Commands.of(new Live()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        requireSomethingToRun();
        Map<Guest.Kind, List<Run>> chosen = new EnumMap<>(Guest.Kind.class);
        plan().stream()
                .filter(run -> isChosen(run.scenario().name()))
                .forEach(run -> chosen.computeIfAbsent(run.guest(), kind -> new ArrayList<>())
                        .add(run));
        Path folder = Tools.scratch("live");
        System.err.println("Building the guest and the images. Logs are in " + folder);
        for (Guest.Kind kind : chosen.keySet()) {
            kind.build();
        }
        List<RemedyCase> cases = quick
                ? List.of()
                : RemedyCase.ALL.stream()
                        .filter(each -> isChosen(each.scenario().name()))
                        .toList();
        boolean endings = !quick && isChosen(RemedyEndings.NAME);
        if (!cases.isEmpty() || endings) {
            Guest.Kind.LINUX_6_12_WITH_REMEDIES.build();
        }
        Child.run(Map.of(), Tools.ROOT.resolve("lab/images").toString(), folder.toString());
        try (Resources resources = new Resources().closedOnExit()) {
            LiveRig rig = LiveRig.start(folder, resources);
            if (!chosen.isEmpty()) {
                scorecard.heading(
                        "Scenario", "Arm", "OOM kills", "Evicted", "Throughput", "Longest gap in samples", "Collector");
            }
            for (Map.Entry<Guest.Kind, List<Run>> group : chosen.entrySet()) {
                try (Guest guest = rig.boot(group.getKey())) {
                    for (Run run : group.getValue()) {
                        trial(rig, guest, run);
                    }
                }
            }
            if (!cases.isEmpty() || endings) {
                try (Guest guest = rig.boot(Guest.Kind.LINUX_6_12_WITH_REMEDIES);
                        Prometheus alerts = new Prometheus(
                                folder, Map.of("actuator", rig.actuator().port()))) {
                    int gentleRuns = requireNonNullElse(runs, 3);
                    new RemedyRuns(rig, guest, alerts, scorecard)
                            .run(cases, gentleRuns, requireNonNullElse(baselineRuns, gentleRuns));
                    if (endings) {
                        new RemedyEndings(rig, guest, scorecard).run();
                    }
                }
            }
            BundleWriter.write(new KafkaHistory(rig.kafka()), Span.ALL, folder.resolve("live.zip"));
        }
        return scorecard.exitCode();
    }

    private void requireSomethingToRun() {
        if (baselineRuns != null && baselineRuns < 0) {
            throw new BadInputException("--baseline-runs must not be negative");
        }
        if (runs != null && runs < 1) {
            throw new BadInputException("--runs must be at least 1");
        }
        List<String> names = Stream.concat(
                        plan().stream().map(run -> run.scenario().name()),
                        quick
                                ? Stream.empty()
                                : Stream.concat(
                                        RemedyCase.ALL.stream()
                                                .map(each -> each.scenario().name()),
                                        Stream.of(RemedyEndings.NAME)))
                .distinct()
                .toList();
        for (String word : only) {
            if (names.stream().noneMatch(name -> name.contains(word))) {
                throw new BadInputException("--only " + word + " matches none of: " + String.join(", ", names));
            }
        }
    }

    /** Every run in order, before --only picks among them. */
    private List<Run> plan() {
        if (quick) {
            return inBothArms(Scenario.QUICK);
        }
        List<Run> plan = new ArrayList<>();
        Scenario.VARIANTS.forEach(scenario -> plan.add(new Run(Guest.Kind.LINUX_6_1, scenario, true, Target.NO_HARM)));
        Scenario.FAST_LEAKS.forEach(scenario -> plan.add(new Run(Guest.Kind.LINUX_6_1, scenario, true, Target.NONE)));
        for (int run = 0; run < requireNonNullElse(runs, 3); run++) {
            plan.addAll(inBothArms(Scenario.MAIN));
        }
        plan.add(new Run(Guest.Kind.LINUX_6_1, Scenario.STARVING, false, Target.NO_GAP));
        plan.add(new Run(Guest.Kind.LINUX_6_1_WITH_MEMORY_MANAGER, Scenario.MEMORY_MANAGER, true, Target.NO_HARM));
        for (int run = 0; run < requireNonNullElse(runs, 1); run++) {
            Scenario.LINUX_6_12.forEach(
                    scenario -> plan.add(new Run(Guest.Kind.LINUX_6_12, scenario, true, Target.RIGHT_VICTIM)));
        }
        return plan;
    }

    private static List<Run> inBothArms(List<Scenario> scenarios) {
        return scenarios.stream()
                .flatMap(scenario -> Stream.of(
                        new Run(Guest.Kind.LINUX_6_1, scenario, true, Target.NO_HARM),
                        new Run(Guest.Kind.LINUX_6_1, scenario, false, Target.NONE)))
                .toList();
    }

    private boolean isChosen(String name) {
        return only.isEmpty() || only.stream().anyMatch(name::contains);
    }

    private void trial(LiveRig rig, Guest guest, Run run) throws IOException {
        Scenario scenario = run.scenario();
        LiveRig.Arm arm = run.enforcing() ? LiveRig.Arm.DEFAULT : LiveRig.Arm.KUBELET;
        rig.switchTo(arm);
        long[] before = collectorUsage(guest);
        Trial.Report report = new Trial(rig.plane(), guest, rig.kafka(), scenario, "run-" + ++trials).run();
        long[] after = collectorUsage(guest);
        if (!report.stopped().isEmpty()) {
            System.err.println(
                    scenario.name() + ": ended without being evicted: " + String.join(", ", report.stopped()));
        }
        boolean harmless = report.oomKills() == 0
                && report.victims().stream().allMatch(victim -> victim.equals(scenario.victim()));
        Boolean met = switch (run.target()) {
            case NONE -> null;
            case NO_GAP -> report.longestGapSeconds() <= LONGEST_GAP_SECONDS;
            case NO_HARM -> harmless && report.throughput() >= LEAST_THROUGHPUT;
            case RIGHT_VICTIM ->
                harmless && report.stopped().isEmpty() && (scenario.victim() == null || report.spillwayEvicted());
        };
        scorecard.row(
                met,
                scenario.name(),
                arm.label(),
                report.oomKills(),
                report.evictions().isEmpty() ? "nobody" : String.join(", ", report.evictions()),
                Math.round(100 * report.throughput()) + "%",
                String.format(Locale.ROOT, "%.1f s", report.longestGapSeconds()),
                after[0] / 1024 + " MiB, " + (after[1] - before[1]) + " major faults");
    }

    private static long[] collectorUsage(Guest guest) throws IOException {
        return guest.run(COLLECTOR_USAGE).lines().mapToLong(Long::parseLong).toArray();
    }
}
