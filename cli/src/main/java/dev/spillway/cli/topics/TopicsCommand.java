package dev.spillway.cli.topics;

import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.kafka.TopicSetup;
import dev.spillway.platform.options.KafkaOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "topics",
        description = "Create the four topics, or check existing ones. Exit 1 if one would break a guarantee.")
public final class TopicsCommand implements Callable<Integer> {
    private static final Duration LEAST_SAMPLE_RETENTION = Duration.ofMinutes(10);
    private static final Duration LEAST_AUDIT_RETENTION = Duration.ofDays(2);

    @Option(
            names = "--partitions",
            defaultValue = "12",
            paramLabel = "N",
            description = "For the samples topic; the most rankers that can share it. Default: ${DEFAULT-VALUE}.")
    private int partitions;

    @Option(
            names = "--replication-factor",
            paramLabel = "N",
            description = "Default: 3, or the number of brokers if fewer.")
    private @Nullable Integer replicationFactor;

    @Option(
            names = "--sample-retention",
            defaultValue = "14d",
            paramLabel = "DURATION",
            description = "How long a new samples topic keeps records. Default: ${DEFAULT-VALUE}.")
    private Duration sampleRetention = Duration.ZERO;

    @Option(
            names = "--audit-retention",
            defaultValue = "90d",
            paramLabel = "DURATION",
            description = "The same for decisions and outcomes. Default: ${DEFAULT-VALUE}.")
    private Duration auditRetention = Duration.ZERO;

    @Option(names = "--check", description = "Create nothing.")
    private boolean checkOnly;

    @Mixin
    private KafkaOptions kafkaOptions;

    @Mixin
    private Output output;

    @Override
    public Integer call() {
        if (partitions < 1
                || (replicationFactor != null && (replicationFactor < 1 || replicationFactor > Short.MAX_VALUE))) {
            throw new BadInputException("--partitions and --replication-factor must be at least 1");
        }
        if (sampleRetention.compareTo(LEAST_SAMPLE_RETENTION) < 0) {
            throw new BadInputException(
                    "--sample-retention must be at least 10m, since a ranker recovers from the samples");
        }
        if (auditRetention.compareTo(LEAST_AUDIT_RETENTION) < 0) {
            throw new BadInputException(
                    "--audit-retention must be at least 2d, since budgets and warnings are rebuilt from those topics");
        }
        boolean json = output.isJson();
        try (TopicSetup setup = new TopicSetup(kafkaOptions.kafka(), sampleRetention, auditRetention)) {
            List<TopicSetup.Report> reports = checkOnly ? setup.check() : setup.ensure(partitions, replicationFactor);
            Table table = new Table("TOPIC", "STATE", "PARTITIONS", "DETAIL");
            for (TopicSetup.Report report : reports) {
                String state = report.created() ? "created" : "ok, unchanged";
                table.add(
                        report.topic(),
                        report.faults().isEmpty() ? state : "WRONG",
                        report.partitions(),
                        Stream.concat(report.faults().stream(), report.notes().stream())
                                .collect(Collectors.joining("; ")));
            }
            if (json) {
                reports.forEach(output::json);
            } else {
                table.print(output.out());
            }
            return reports.stream().allMatch(report -> report.faults().isEmpty()) ? 0 : 1;
        }
    }
}
