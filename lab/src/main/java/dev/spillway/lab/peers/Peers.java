package dev.spillway.lab.peers;

import static dev.spillway.lab.rig.Scorecard.percent;
import static dev.spillway.lab.rig.Scorecard.seconds;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.guest.AgentUse;
import dev.spillway.lab.guest.GuestRig;
import dev.spillway.lab.rig.RoundOptions;
import dev.spillway.lab.rig.Rounds;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The evidence on peers and density. The guest boots once, and the arms take their turns on it. */
@Command(
        name = "lab/peers",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Run the same leaks and healthy programs under the kubelet, earlyoom, oomd, systemd-oomd and Spillway.")
public final class Peers implements Callable<Integer> {
    private static final String DENSITY = "density";

    @Option(names = "--quick", description = "One round, of the spike and of thrashing.")
    private boolean quick;

    @Mixin
    private RoundOptions roundOptions = new RoundOptions();

    @Option(
            names = "--arms",
            paramLabel = "NAME",
            split = ",",
            description = "Only these guards. A wrong name lists them all.")
    private List<String> armNames = new ArrayList<>();

    @Option(
            names = "--try-settings",
            description = "Run each peer with each of its settings, in place of the comparison.")
    private boolean trySettings;

    private final Scorecard scorecard = new Scorecard();
    private final Map<Arm, List<Run>> runsByArm = new LinkedHashMap<>();
    private final Map<Arm, String> costsByArm = new HashMap<>();
    private final List<DensityChart.Point> points = new ArrayList<>();

    public static void main(String[] args) {
        System.exit(Commands.of(new Peers()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Rounds rounds = roundOptions.rounds(
                quick,
                List.of("spike", "thrashing"),
                Stream.concat(Contest.ALL.stream().map(Contest::name), Stream.of(DENSITY))
                        .toList());
        Rounds.requireKnown(
                "--arms", armNames, Arm.COMPARED.stream().map(Arm::name).toList());
        List<Arm> arms = (trySettings ? Arm.TRIED.stream().flatMap(List::stream) : Arm.COMPARED.stream())
                .filter(arm -> rounds.includes(DENSITY) || !arm.equals(Arm.SPILLWAY_WITH_SWAP))
                .filter(arm -> armNames.isEmpty() || armNames.contains(arm.name()))
                .toList();
        Path folder = Tools.scratch("peers");
        System.err.println("Starting the guest. Logs are in " + folder);
        try (Resources resources = new Resources().closedOnExit()) {
            GuestRig rig = GuestRig.start(folder, "default", resources);
            Referee referee = new Referee(rig);
            scorecard.heading(
                    "Guard", "Scenario", "Killed", "Slowest", "Longest stall", "The cause", "Wait for the host");
            for (Arm arm : arms) {
                referee.use(arm);
                if (!arm.equals(Arm.SPILLWAY_WITH_SWAP)) {
                    playRounds(referee, arm, rounds);
                }
                if (rounds.includes(DENSITY) && !trySettings) {
                    playDensity(referee, arm);
                    DensityChart.store(points, folder.resolve("density.jsonl"));
                }
            }
            BundleWriter.write(rig.history(), Span.ALL, folder.resolve("spillway.zip"));
        } finally {
            showStandings();
        }
        if (!points.isEmpty()) {
            DensityChart.draw(folder.resolve("density.jsonl"), folder.resolve("density.png"));
        }
        return scorecard.exitCode();
    }

    private void playRounds(Referee referee, Arm arm, Rounds rounds) throws IOException {
        Optional<AgentUse> before = referee.agentUse();
        for (int round = 0; round < rounds.count(); round++) {
            for (Contest contest : Contest.ALL) {
                if (rounds.includes(contest.name())) {
                    play(referee, arm, contest, 0).ifPresent(run -> {
                        runsByArm.computeIfAbsent(arm, any -> new ArrayList<>()).add(run);
                        show(null, run);
                    });
                }
            }
        }
        costsByArm.put(
                arm,
                referee.agentUse().flatMap(after -> before.map(after::since)).orElse("none"));
    }

    private void playDensity(Referee referee, Arm arm) {
        for (int pods : Density.POD_COUNTS) {
            int calmSeconds = Density.calmSeconds(arm);
            boolean judged = arm.equals(Arm.SPILLWAY) && pods == Density.TARGET_PODS;
            play(referee, arm, Density.of(pods, calmSeconds), calmSeconds).ifPresent(run -> {
                points.add(DensityChart.Point.of(run, pods));
                show(judged ? Density.meetsTarget(run) : null, run);
            });
        }
    }

    /** A run that breaks down fails the whole comparison, but the others are still made. */
    private Optional<Run> play(Referee referee, Arm arm, Contest contest, int calmSeconds) {
        try {
            return Optional.of(referee.play(contest, calmSeconds));
        } catch (IOException | ConditionTimeoutException e) {
            scorecard.row(false, arm.name(), contest.name(), "", "", "", "the run broke down: " + e.getMessage(), "");
            return Optional.empty();
        }
    }

    private void show(@Nullable Boolean met, Run run) {
        scorecard.row(
                met,
                run.arm().name(),
                run.contest().name(),
                run.killed(),
                percent(run.slowestSpeed()),
                seconds(run.stallSeconds()),
                run.ending(),
                percent(run.hostWaitShare()));
    }

    private void showStandings() {
        scorecard.heading(
                "Guard",
                "Settings",
                "Innocent pods killed",
                "Healthy pods killed",
                "Slowest healthy program",
                "Neighbours' speed",
                "Worst stall",
                "Clean shutdowns",
                "The agent's memory and CPU");
        runsByArm.forEach((arm, own) -> {
            Standing standing = Standing.of(own);
            scorecard.row(
                    arm.equals(Arm.SPILLWAY)
                            ? runsByArm.values().stream().map(Standing::of).allMatch(standing::isNoWorseThan)
                            : null,
                    arm.name(),
                    arm.settings(),
                    standing.innocentKills(),
                    standing.healthyKills(),
                    percent(standing.healthySpeed()),
                    percent(standing.speed()),
                    seconds(standing.stallSeconds()),
                    standing.cleanExits() + " of " + standing.causes(),
                    costsByArm.getOrDefault(arm, "unknown"));
        });
    }
}
