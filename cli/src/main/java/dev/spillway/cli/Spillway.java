package dev.spillway.cli;

import dev.spillway.actuator.ActuatorCommand;
import dev.spillway.cli.advise.AdviseCommand;
import dev.spillway.cli.cleanup.CleanUpCommand;
import dev.spillway.cli.demo.DemoCommand;
import dev.spillway.cli.demo.StandaloneCommand;
import dev.spillway.cli.doctor.DoctorCommand;
import dev.spillway.cli.explain.ExplainCommand;
import dev.spillway.cli.export.ExportCommand;
import dev.spillway.cli.fit.FitCommand;
import dev.spillway.cli.pause.PauseCommand;
import dev.spillway.cli.pause.ResumeCommand;
import dev.spillway.cli.policy.PolicyCommand;
import dev.spillway.cli.record.RecordCommand;
import dev.spillway.cli.release.ReleaseCommand;
import dev.spillway.cli.replay.ReplayCommand;
import dev.spillway.cli.report.AuditCommand;
import dev.spillway.cli.report.ReportCommand;
import dev.spillway.cli.sample.SampleCommand;
import dev.spillway.cli.status.StatusCommand;
import dev.spillway.cli.topics.TopicsCommand;
import dev.spillway.cli.ui.UiCommand;
import dev.spillway.collector.CollectorCommand;
import dev.spillway.platform.options.Commands;
import dev.spillway.ranker.RankerCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. Data goes to stdout, logs and progress to stderr. */
@Command(
        name = "spillway",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        scope = CommandLine.ScopeType.INHERIT,
        modelTransformer = CommandGroups.class,
        description = "NUMA-aware relief of memory pressure for Kubernetes.",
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
            UiCommand.class,
            AdviseCommand.class,
            ExportCommand.class,
            ReportCommand.class,
            FitCommand.class,
            PauseCommand.class,
            ResumeCommand.class,
            ReleaseCommand.class,
            TopicsCommand.class,
            DoctorCommand.class,
            CleanUpCommand.class,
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
