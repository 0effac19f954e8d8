package dev.spillway.collector;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.Kafka;
import dev.spillway.platform.Resources;
import dev.spillway.platform.Telemetry;
import dev.spillway.platform.Ticker;
import dev.spillway.policy.pods.PodFiles;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The collector's flags, and the running collector that they describe. */
public final class CollectorOptions {
    private static final Duration STUCK_AFTER = Duration.ofMinutes(2);

    @Option(names = "--node-name", paramLabel = "NAME", description = "This Kubernetes node. Default: the host's name.")
    private @Nullable String nodeName;

    @Mixin
    private RootOption root;

    @Option(
            names = "--interval",
            defaultValue = "1s",
            paramLabel = "DURATION",
            description = "Time between samples, at most 5s. Default: ${DEFAULT-VALUE}.")
    private Duration interval;

    @Option(names = "--page-size", paramLabel = "BYTES", description = "Default: worked out from the kernel's files.")
    private @Nullable Integer pageSizeBytes;

    @Option(
            names = "--cpu-manager-state",
            paramLabel = "FILE",
            description =
                    "The kubelet's cpu_manager_state. Default: var/lib/kubelet/cpu_manager_state under --root, where readable.")
    private @Nullable Path cpuManagerState;

    @Option(
            names = "--pods",
            paramLabel = "FILE",
            description = "Take the pods from this PodList, in JSON, and not from a cluster.")
    private @Nullable Path podsFile;

    @Option(
            names = "--trace",
            paramLabel = "TRACE",
            description = "Play this recording once, a frame each interval, in place of --root.")
    private @Nullable Path traceFile;

    public void start(Kafka kafka, Telemetry telemetry, Resources resources) throws IOException {
        if (interval.toMillis() < 10 || interval.toMillis() > 5_000) {
            throw new BadInputException("--interval must be between 10ms and 5s");
        }
        Trace trace = traceFile == null ? null : resources.add(Trace.open(traceFile));
        String node = nodeName != null ? nodeName : trace != null ? trace.node() : hostName();
        // Fails now, with the file and the mount, and not once a second in a log.
        new Sampler(node, PodSource.fixed(List.of()), pageSizeBytes)
                .next(
                        new KernelFiles(
                                trace == null ? root.path() : trace.frames().get(0)),
                        0);
        PodSource pods = podsFile != null
                ? PodSource.fixed(PodFiles.read(podsFile))
                : resources.add(new PodWatch(
                        resources.add(new KubernetesClientBuilder()
                                .withKubernetesSerialization(SlimObjects.serialization())
                                .editOrNewConfig()
                                .withRequestRetryBackoffLimit(0)
                                .endConfig()
                                .build()),
                        node,
                        telemetry));
        Collector collector = resources.add(new Collector(
                kafka,
                new Sampler(node, pods, pageSizeBytes),
                requireNonNullElse(cpuManagerState, root.path().resolve("var/lib/kubelet/cpu_manager_state")),
                telemetry));
        Ticker ticker = resources.add(new Ticker(
                "sampling",
                interval,
                trace == null ? () -> collector.tick(root.path()) : playback(trace, pods, collector)));
        telemetry.readiness(ticker::problem);
        telemetry.liveness(() -> ticker.sinceLastTick().compareTo(STUCK_AFTER) > 0
                ? Optional.of("sampling is stuck")
                : Optional.empty());
    }

    /** A frame is used up only when it is delivered. */
    private static Runnable playback(Trace trace, PodSource pods, Collector collector) {
        Deque<Path> frames = new ArrayDeque<>(trace.frames());
        return () -> {
            if (!frames.isEmpty() && pods.pods().isPresent()) {
                collector.tick(frames.getFirst());
                frames.removeFirst();
            }
        };
    }

    private static String hostName() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().toLowerCase(Locale.ROOT);
    }
}
