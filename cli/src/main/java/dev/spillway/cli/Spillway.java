package dev.spillway.cli;

import dev.spillway.actuator.ActuatorCommand;
import dev.spillway.cli.demo.DemoCommand;
import dev.spillway.cli.demo.StandaloneCommand;
import dev.spillway.collector.CollectorCommand;
import dev.spillway.platform.Commands;
import dev.spillway.ranker.RankerCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. Data goes to stdout, logs and progress to stderr. */
@Command(
        name = "spillway",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        scope = CommandLine.ScopeType.INHERIT,
        description = "NUMA-aware memory-pressure eviction for Kubernetes.",
        footer = {
            "",
            "Every flag can also be a variable: --topic-prefix is SPILLWAY_TOPIC_PREFIX.",
            "Exit codes: 0 success, 1 a failed check or run, 2 bad usage or input."
        },
        subcommands = {
            DemoCommand.class,
            SampleCommand.class,
            RecordCommand.class,
            ReplayCommand.class,
            PolicyCommand.class,
            AuditCommand.class,
            ExplainCommand.class,
            StatusCommand.class,
            ExportCommand.class,
            ReportCommand.class,
            FitCommand.class,
            PauseCommand.class,
            ResumeCommand.class,
            TopicsCommand.class,
            DoctorCommand.class,
            CollectorCommand.class,
            RankerCommand.class,
            ActuatorCommand.class,
            StandaloneCommand.class,
            CompletionCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Spillway {
    public static void main(String[] args) {
        System.exit(Commands.of(new Spillway()).execute(args));
    }
}
