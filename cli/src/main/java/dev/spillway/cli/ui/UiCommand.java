package dev.spillway.cli.ui;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.HistoryOptions;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "ui",
        description = "Serve the fleet's page, live from Kafka or from a bundle, until stopped. It is read-only.")
public final class UiCommand implements Callable<Integer> {
    /** Where `ui` and `demo --ui` listen unless they are told otherwise. */
    public static final String USUAL_ADDRESS = "127.0.0.1:8480";

    @Option(
            names = "--http",
            paramLabel = "HOST:PORT",
            defaultValue = USUAL_ADDRESS,
            description = "Where to listen. The page has no login. Default: ${DEFAULT-VALUE}.")
    private String address;

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            split = ",",
            description = "Further names by which browsers reach it, as behind a proxy.")
    private Set<String> hosts = new TreeSet<>();

    @Option(
            names = "--actuator-enforces",
            arity = "1",
            paramLabel = "true|false",
            description = "For the banner. Default: what the latest eviction shows.")
    private @Nullable Boolean evicts;

    @Mixin
    private HistoryOptions source;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Resources resources = new Resources().closedOnExit()) {
            History history = resources.add(source.open());
            Span span = source.span(history);
            if (history instanceof KafkaHistory && span.toMillis() != Span.ALL.toMillis()) {
                throw new BadInputException(
                        "the live page has no --until; for a range that is over, use `spillway report`");
            }
            UiPipeline pipeline = resources.add(
                    history instanceof KafkaHistory live
                            ? UiPipeline.following(live.kafka(), span, evicts)
                            : UiPipeline.ofStored(history, span, "Read from a file"));
            System.err.println("The page is at "
                    + resources.add(new PageServer(address, hosts, pipeline)).url());
            new CountDownLatch(1).await();
        }
        return 0;
    }
}
