package dev.spillway.collector;

import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.Cgroups;
import dev.spillway.collector.kernel.HostReading;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.collector.sampling.FloorStore;
import dev.spillway.collector.sampling.RemedyState;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.model.Sample;
import dev.spillway.policy.file.PolicyFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the kernel's files are, for every command that reads them. */
public final class RootOption {
    @Option(
            names = "--root",
            paramLabel = "DIR",
            defaultValue = "/",
            description = "The folder that holds proc/ and sys/. Default: ${DEFAULT-VALUE}")
    private Path path;

    @Option(
            names = "--cgroup-root",
            paramLabel = "CGROUP",
            description = "The kubelet's --cgroup-root, under which kubepods is. Default: searched for.")
    private @Nullable String cgroupRoot;

    public @Nullable String cgroupRoot() {
        return cgroupRoot;
    }

    /** Reads the node once, for a command. With no list, pods are known by the UIDs in their cgroups' names. */
    public Sample readOnce(KernelFiles files, HostReading host, @Nullable List<WatchedPod> listed) {
        List<WatchedPod> pods = listed != null
                ? listed
                : new Cgroups(files, CgroupLayout.find(files, cgroupRoot), host)
                        .uids().stream().map(WatchedPod::unnamed).toList();
        return new Sampler(
                        "",
                        PodSource.of(pods),
                        null,
                        cgroupRoot,
                        new FloorStore(),
                        RemedyState.ASSUMED,
                        () -> PolicyFiles.load("default"))
                .join(files, host, 0);
    }

    public Path path() {
        return path;
    }
}
