package dev.spillway.cli.sample;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.collector.RootOption;
import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.HostReading;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.model.Binding;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodsLimit;
import dev.spillway.model.Sample;
import dev.spillway.policy.pods.PodFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "sample", description = "Print one sample of this machine. Needs no Kafka and no cluster.")
public final class SampleCommand implements Runnable {
    @Mixin
    private RootOption root;

    @Option(
            names = "--pods",
            paramLabel = "FILE",
            description = "A PodList in JSON or YAML. Without it, pods are listed by the UID in their cgroup's name.")
    private @Nullable Path podsFile;

    @Option(names = "--page-size", paramLabel = "BYTES", description = "Default: worked out from the kernel's files.")
    private @Nullable Integer pageSizeBytes;

    @Mixin
    private Output output;

    @Override
    public void run() {
        KernelFiles files = new KernelFiles(root.path());
        HostReading host = new HostReader(files, pageSizeBytes).read();
        Sample sample = root.readOnce(files, host, podsFile == null ? null : PodFiles.read(podsFile, WatchedPod::of));
        List<PodSample> pods = requireNonNull(sample.pods());
        if (output.isJson()) {
            printJson(host, sample, files);
        } else {
            printHost(sample);
            printPods(pods);
        }
        if (host.numaNodes().stream().anyMatch(numa -> numa.lowWatermarkBytes() == null && !numa.deviceMemory())) {
            output.note("warning: "
                    + files.problem(
                                    "proc/zoneinfo",
                                    "gives no watermarks for some NUMA node, so its headroom is unknown")
                            .getMessage());
        }
        long unmeasured = pods.stream().filter(pod -> pod.usage() == null).count();
        if (unmeasured > 0) {
            output.note("warning: "
                    + files.problem(
                                    "sys/fs/cgroup",
                                    "has no readable cgroup for " + unmeasured + " of " + pods.size() + " pods")
                            .getMessage());
        }
    }

    private void printJson(HostReading host, Sample sample, KernelFiles files) {
        ObjectNode json = JsonMapper.shared()
                .createObjectNode()
                .put("bootId", host.bootId())
                .put("uptimeMillis", host.uptimeMillis())
                .put("pageSizeBytes", host.pageSizeBytes());
        json.set("machine", Json.of(host.machine()));
        json.putArray("numaNodes")
                .addAll(sample.numaNodes().stream()
                        .map(numa -> Json.object(numa).put("headroomBytes", numa.headroomBytes()))
                        .toList());
        PodsLimit limit = sample.podsLimit();
        json.set(
                "podsLimit",
                limit == null ? json.nullNode() : Json.object(limit).put("headroomBytes", limit.headroomBytes()));
        json.set("hostCgroups", Json.of(sample.hostCgroups()));
        json.set("pods", Json.of(requireNonNull(sample.pods())));
        json.set("unreadableFiles", Json.of(files.unreadable()));
        output.json(json);
    }

    private void printHost(Sample sample) {
        Table nodes = new Table("NUMA", "TOTAL", "FREE", "CACHE", "HUGEPAGES", "LOW MARK", "HEADROOM");
        sample.numaNodes()
                .forEach(numa -> nodes.add(
                        numa.id() + (numa.deviceMemory() ? " (device)" : ""),
                        Table.bytes(numa.totalBytes()),
                        Table.bytes(numa.freeBytes()),
                        Table.bytes(numa.cacheBytes()),
                        Table.bytes(numa.hugePagesBytes()),
                        Table.bytes(numa.lowWatermarkBytes()),
                        Table.bytes(numa.headroomBytes())));
        nodes.print(output.out());
        output.line("");
        PodsLimit limit = sample.podsLimit();
        if (limit != null) {
            output.line("Pods share a limit of " + Table.bytes(limit.limitBytes()) + ", with "
                    + Table.bytes(limit.headroomBytes()) + " of headroom.");
            output.line("");
        }
        if (!sample.hostCgroups().isEmpty()) {
            Table outside = new Table("CGROUP OUTSIDE THE PODS", "HELD");
            sample.hostCgroups().forEach(cgroup -> outside.add(cgroup.path(), Table.bytes(cgroup.heldBytes())));
            outside.print(output.out());
            output.line("");
        }
    }

    private void printPods(List<PodSample> pods) {
        if (pods.isEmpty()) {
            output.line("No pods.");
            return;
        }
        Table table = new Table("POD", "BINDING", "REQUEST", "USAGE", "HELD BY NUMA NODE");
        for (PodSample pod : pods) {
            table.add(
                    podsFile == null ? pod.facts().uid() : pod.facts().ref().path(),
                    pod.binding() == Binding.NONE ? null : pod.binding() + " " + pod.boundNumaNodes(),
                    podsFile == null ? null : Table.bytes(pod.facts().requests().memoryBytes()),
                    pod.usage() == null ? null : Table.bytes(pod.usage().usageBytes()),
                    pod.numa().stream()
                            .map(numa -> numa.id() + ": " + Table.bytes(numa.heldBytes()))
                            .collect(Collectors.joining(", ")));
        }
        table.print(output.out());
    }
}
