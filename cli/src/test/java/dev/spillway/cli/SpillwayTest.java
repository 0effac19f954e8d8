package dev.spillway.cli;

import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Telemetry;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SpillwayTest {

    @Test
    void noCommandIsBadUsage() {
        assertRefused(spillway(), "Missing required subcommand", "See `spillway --help`.");
    }

    @Test
    void aMisspeltCommandGetsASuggestion() {
        assertRefused(spillway("audti"), "audti", "Did you mean", "spillway audit");
    }

    @Test
    void theVersionIsPrinted() {
        assertSucceeded(spillway("--version"), "spillway " + Telemetry.VERSION);
    }

    static Stream<String> commands() {
        return Commands.of(new Spillway()).getSubcommands().keySet().stream().filter(name -> !name.equals("help"));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandHasHelp(String command) {
        assertSucceeded(spillway(command, "--help"), "Usage: spillway " + command);
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandRefusesAnUnknownFlagAndPointsToItsHelp(String command) {
        assertRefused(spillway(command, "--invented"), "See `spillway " + command + " --help`.");
    }

    @Test
    void theHelpGroupsEveryCommandByItsJob() {
        assertThat(Cli.spillway("--help").out())
                .containsSubsequence(
                        "Try it:",
                        "  demo ",
                        "Find out what happened:",
                        "  explain ",
                        "Run the services:",
                        "  collector ",
                        "Other:",
                        "  completion ")
                .contains(Commands.of(new Spillway()).getSubcommands().keySet().stream()
                        .map(name -> "\n  " + name + " ")
                        .toList());
    }
}
