package dev.spillway.cli.record;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.cli.history.NodeLabelsOption;
import dev.spillway.cli.history.WholeFile;
import dev.spillway.cli.text.Output;
import dev.spillway.collector.RootOption;
import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.HostReading;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.model.BadInputException;
import dev.spillway.model.SampleInterval;
import dev.spillway.platform.service.Failures;
import dev.spillway.policy.pods.PodFields;
import dev.spillway.policy.pods.PodFiles;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

@Command(name = "record", description = "Capture this machine's kernel files as a trace, for a bug report or a replay.")
public final class RecordCommand implements Callable<Integer> {

    @Option(
            names = "--out",
            required = true,
            paramLabel = "FILE.tar.gz",
            description = "The trace to write. Ctrl-C ends it early and keeps what it has.")
    private Path out;

    @Option(
            names = "--duration",
            defaultValue = "1m",
            paramLabel = "DURATION",
            description = "At most 1h. Default: ${DEFAULT-VALUE}.")
    private Duration duration;

    @Option(
            names = "--interval",
            defaultValue = "1s",
            paramLabel = "DURATION",
            description = "Default: ${DEFAULT-VALUE}.")
    private Duration interval;

    @Mixin
    private RootOption root;

    @Option(names = "--pods", paramLabel = "FILE", description = "Take the pods from this PodList, in JSON or YAML.")
    private @Nullable Path podsFile;

    @Option(names = "--node-name", paramLabel = "NAME", description = "Take the pods of this node from the cluster.")
    private @Nullable String nodeName;

    @Mixin
    private NodeLabelsOption nodeLabels;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        if (interval.compareTo(SampleInterval.SHORTEST_PLAYBACK) < 0
                || interval.compareTo(SampleInterval.LONGEST) > 0
                || duration.compareTo(Duration.ofHours(1)) > 0) {
            throw new BadInputException("--interval must be between 10ms and 5s, and --duration at most 1h");
        }
        boolean json = output.isJson();
        SampleInterval.problem(interval)
                .ifPresent(problem -> output.note("warning: for a replay to see trends, " + problem));
        List<Pod> pods = pods();
        Node node = node();
        CountDownLatch stop = new CountDownLatch(1);
        CompletableFuture<Boolean> finished = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stop.countDown();
            finished.join();
        }));
        AtomicInteger frames = new AtomicInteger();
        try {
            WholeFile.replace(out, file -> frames.set(write(file, pods, node, stop)));
            if (json) {
                output.json(Map.of("file", out.toString(), "frames", frames.get(), "pods", pods.size()));
            } else {
                output.note("Wrote " + out + ": " + frames + " frames, " + pods.size() + " pods.");
            }
        } finally {
            finished.complete(true);
        }
        return 0;
    }

    private int write(OutputStream file, List<Pod> pods, Node node, CountDownLatch stop) throws IOException {
        List<WatchedPod> watched = pods.stream().map(WatchedPod::of).toList();
        int frame = 0;
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(file))) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            add(
                    tar,
                    "pods.json",
                    JsonMapper.shared()
                            .writeValueAsBytes(
                                    Map.of("apiVersion", "v1", "kind", "PodList", "items", PodFields.keep(pods))));
            add(tar, "node.json", JsonMapper.shared().writeValueAsBytes(node));
            long startNanos = System.nanoTime();
            do {
                Map<String, String> texts = new TreeMap<>();
                KernelFiles files = new KernelFiles(root.path(), texts::put);
                HostReading host = new HostReader(files, null).read();
                root.readOnce(files, host, watched);
                for (Map.Entry<String, String> text : texts.entrySet()) {
                    add(
                            tar,
                            String.format(Locale.ROOT, "%04d/%s", frame, text.getKey()),
                            text.getValue().getBytes(StandardCharsets.ISO_8859_1));
                }
                if (++frame % 10 == 0) {
                    output.note("recorded " + frame + " frames");
                }
            } while (frame * interval.toNanos() < duration.toNanos()
                    && !stop.await(startNanos + frame * interval.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return frame;
    }

    private static void add(TarArchiveOutputStream tar, String name, byte[] bytes) throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry("trace/" + name);
        entry.setSize(bytes.length);
        entry.setModTime(0);
        tar.putArchiveEntry(entry);
        tar.write(bytes);
        tar.closeArchiveEntry();
    }

    /** Only its labels and what it offers, which policies read. */
    private Node node() {
        Map<String, String> labels = new TreeMap<>();
        Map<String, Quantity> allocatable = Map.of();
        if (nodeName != null && podsFile == null) {
            try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
                Node found = client.nodes().withName(nodeName).get();
                if (found == null) {
                    output.note(
                            "warning: the cluster has no node " + nodeName + ", so the trace has none of its labels.");
                } else {
                    labels.putAll(found.getMetadata().getLabels());
                    allocatable = found.getStatus() == null
                            ? allocatable
                            : found.getStatus().getAllocatable();
                }
            } catch (KubernetesClientException e) {
                output.note("warning: the node cannot be read, so the trace has none of its labels: "
                        + Failures.describe(e));
            }
        }
        labels.putAll(nodeLabels.labels());
        return new NodeBuilder()
                .withNewMetadata()
                .withName(nodeName)
                .withLabels(labels)
                .endMetadata()
                .withNewStatus()
                .withAllocatable(allocatable)
                .endStatus()
                .build();
    }

    private List<Pod> pods() {
        if (podsFile != null) {
            return PodFiles.read(podsFile, PodFields::withoutBulk);
        }
        if (nodeName == null) {
            output.note("Recording no pods. For pods, give --node-name or --pods.");
            return List.of();
        }
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            return client.pods()
                    .inAnyNamespace()
                    .withField("spec.nodeName", nodeName)
                    .list()
                    .getItems();
        }
    }
}
