package dev.spillway.collector;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.collector.kernel.IdList;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.lease.NodeLease;
import dev.spillway.collector.pods.NodeClient;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.PodWatch;
import dev.spillway.collector.pods.RetryAfter;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.collector.remedy.Instructions;
import dev.spillway.collector.remedy.NodeRemedies;
import dev.spillway.collector.sampling.CpuManager;
import dev.spillway.collector.sampling.FloorStore;
import dev.spillway.collector.sampling.Outgoing;
import dev.spillway.collector.sampling.RemedyState;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Frames;
import dev.spillway.collector.trace.Trace;
import dev.spillway.model.BadInputException;
import dev.spillway.model.SampleInterval;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.Resources;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.pods.PodFiles;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.scheduler.Scheduler;

/** The collector's flags, and the running collector that they describe. */
public final class CollectorOptions {
    private static final Duration SAVE_PERIOD = Duration.ofMinutes(2);

    @Option(names = "--node-name", paramLabel = "NAME", description = "This Kubernetes node. Default: the host's name.")
    private @Nullable String nodeName;

    @Mixin
    private RootOption root;

    @Option(
            names = "--interval",
            defaultValue = "1s",
            paramLabel = "DURATION",
            description = "Time between samples, from 200ms to 5s; with --trace, from 10ms. Default: ${DEFAULT-VALUE}.")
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
            names = "--reserved-cpus",
            paramLabel = "LIST",
            description =
                    "The kubelet's reservedSystemCPUs. Default: as many as the node holds back, from its first NUMA node.")
    private @Nullable String reservedCpus;

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description =
                    "Where to keep the history of pods' growth, and the collector's key, across restarts. Default: nowhere.")
    private @Nullable Path stateDir;

    @Option(
            names = "--pods",
            paramLabel = "FILE",
            description = "Take the pods from this PodList, in JSON or YAML, and not from a cluster.")
    private @Nullable Path podsFile;

    @Option(
            names = "--trace",
            paramLabel = "TRACE",
            description = "Play this recording once, a frame each interval, in place of --root.")
    private @Nullable Path traceFile;

    @Option(
            names = "--remedies",
            description =
                    "Keep fences on this node, and apply its orders to move pods, as --policy allows. It needs root and a writable cgroup mount. Without this, nothing is written.")
    private boolean remedies;

    @Option(
            names = "--assume-remedies",
            description = "For a dry run: write nothing, but have the ranker decide as it would with --remedies.")
    private boolean assumeRemedies;

    @Option(
            names = "--whole-samples",
            description =
                    "Send each sample at once, with its pod section whole, for programs of your own that read the topic. It takes about six times the disk, or more.")
    private boolean wholeSamples;

    @Mixin
    private NotesOption notes;

    public void start(
            Kafka kafka,
            Supplier<PolicySet> policy,
            String namespace,
            boolean trustSamples,
            Telemetry telemetry,
            Resources resources)
            throws IOException {
        requireUsableInterval();
        if (remedies && (traceFile != null || assumeRemedies)) {
            throw new BadInputException(
                    "--remedies writes to a live node, so it takes neither --trace nor --assume-remedies");
        }
        // Opened first, so that what a crash left is undone however badly the rest starts.
        NodeRemedies keepers = remedies ? resources.add(notes.open(root)) : null;
        if (keepers != null) {
            keepers.releaseMoves();
        }
        CpuManager cpuManager = cpuManager();
        FloorStore floors = floors(resources);
        Trace trace = traceFile == null ? null : resources.add(Trace.open(traceFile));
        String node = nodeName != null ? nodeName : trace != null ? trace.node() : hostName();
        // Fails now, with the file and the mount, and not once a second in a log.
        new Sampler(
                        node,
                        PodSource.fixed(List.of()),
                        pageSizeBytes,
                        root.cgroupRoot(),
                        new FloorStore(),
                        RemedyState.SWITCHED_OFF,
                        policy)
                .next(
                        new KernelFiles(
                                trace == null ? root.path() : trace.frames().get(0)),
                        0);
        PodSource pods;
        Instructions instructions = null;
        Map<String, String> keyHeaders = Map.of();
        if (podsFile != null) {
            pods = PodSource.of(PodFiles.read(podsFile, WatchedPod::of));
        } else {
            RetryAfter retryAfter = new RetryAfter(System::nanoTime);
            KubernetesClient client = resources.add(NodeClient.connect(Config.autoConfigure(null), retryAfter));
            pods = resources.add(new PodWatch(client, retryAfter, node, telemetry));
            if (!trustSamples) {
                keyHeaders = NodeLease.keep(client, retryAfter, namespace, node, stateDir, telemetry, resources);
            }
            if (keepers != null) {
                instructions = resources.add(Instructions.watch(client, retryAfter, namespace, node, telemetry));
                keepers.keepMoves(instructions.orders(), pods, policy, telemetry);
            }
        }
        RemedyState state = requireNonNullElse(
                keepers, trace == null && !assumeRemedies ? RemedyState.SWITCHED_OFF : RemedyState.ASSUMED);
        Sampler sampler = new Sampler(node, pods, pageSizeBytes, root.cgroupRoot(), floors, state, policy);
        if (keepers != null) {
            keepers.keepFences(sampler, instructions, telemetry);
        }
        Scheduler thread = Threads.blocking("sampling", 1);
        CollectorPipeline pipeline = new CollectorPipeline(
                sampler,
                cpuManager,
                new Outgoing(!wholeSamples),
                CollectorPipeline.Outboxes.on(
                        kafka,
                        resources.add(
                                new Publisher(kafka, CollectorPipeline.DELIVERY_DEADLINE, CollectorPipeline.LINGER)),
                        keyHeaders),
                thread,
                telemetry);
        Frames frames = trace == null ? Frames.live(root.path()) : Frames.of(trace, pods);
        resources.add(new RunningFlow(thread, stop -> pipeline.flow(interval, frames, stop)));
        if (keepers != null) {
            // Closed first as well, so that no wait for Kafka or the API server comes between SIGTERM and the release.
            resources.add(keepers);
        }
    }

    private CpuManager cpuManager() {
        BitSet reserved = IdList.parse(reservedCpus);
        if (reservedCpus != null && reserved == null) {
            throw new BadInputException("--reserved-cpus must be a list such as 0-1,32-33, not " + reservedCpus);
        }
        return new CpuManager(
                requireNonNullElse(cpuManagerState, root.path().resolve("var/lib/kubelet/cpu_manager_state")),
                reserved);
    }

    private FloorStore floors(Resources resources) {
        FloorStore floors = new FloorStore();
        Path folder = stateDir;
        if (folder != null) {
            if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
                throw new BadInputException(
                        "--state-dir " + folder + " must be a folder that the collector can write to");
            }
            floors.load(folder);
            resources.add(() -> floors.save(folder));
            resources.add(new PeriodicTask("saving-floors", SAVE_PERIOD, () -> floors.save(folder)));
        }
        return floors;
    }

    private void requireUsableInterval() {
        if (traceFile == null) {
            SampleInterval.problem(interval).ifPresent(problem -> {
                throw new BadInputException(problem);
            });
        } else if (interval.compareTo(SampleInterval.SHORTEST_PLAYBACK) < 0
                || interval.compareTo(SampleInterval.LONGEST) > 0) {
            throw new BadInputException("--interval must be between 10ms and 5s");
        }
    }

    private static String hostName() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().toLowerCase(Locale.ROOT);
    }
}
