package dev.spillway.collector.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder of kernel files: two NUMA nodes of 4 GiB, each with 1 GiB free, and no pods. */
public final class FakeRoot {
    private static final String ZONES = """
            Node %1$d, zone    DMA32
              per-node stats
                  nr_inactive_file 9
              pages free     50
                    boost    5
                    min      15
                    low      25
                    high     35
                    managed  1000
                    protection: (0, 0, 7, 7)
              pagesets
                cpu: 0
                          high:  9999
            Node %1$d, zone   Normal
              pages free     50
                    min      100
                    low      200
                    high     300
                    managed  9000
            Node %1$d, zone  Movable
                    min      32
                    low      32
                    high     32
                    managed  0
            """;

    private final Path root;

    public FakeRoot(Path root) {
        this.root = root;
        write("proc/meminfo", "MemTotal: 8388608 kB\nMemFree: 2097152 kB\nHugepagesize: 2048 kB\n");
        write("proc/uptime", "100.25 7.00\n").write("proc/zoneinfo", ZONES.formatted(0) + ZONES.formatted(1));
        node(0, "0-3", 1 << 20).node(1, "4-7", 1 << 20);
    }

    public FakeRoot node(int id, String cpus, long freeKibibytes) {
        String folder = "sys/devices/system/node/node" + id;
        return write(folder + "/cpulist", cpus + "\n")
                .write(
                        folder + "/meminfo",
                        "\nNode %1$d MemTotal: 4194304 kB\nNode %1$d MemFree: %2$d kB\nNode %1$d Active(file): 10 kB\nNode %1$d Inactive(file): 20 kB\nNode %1$d Shmem: 500 kB\n"
                                .formatted(id, freeKibibytes));
    }

    /** A cgroup v2 pod with 8 KiB anonymous and 4 KiB shared on NUMA node 0. */
    public FakeRoot pod(String path) {
        String pod = "sys/fs/cgroup/" + path;
        return write(pod + "/memory.current", "20480\n")
                .write(pod + "/memory.max", "max\n")
                .write(pod + "/memory.stat", "anon 8192\nfile 12288\nshmem 4096\n")
                .write(
                        pod + "/memory.numa_stat",
                        "anon N0=8192 N1=0\nfile N0=12288 N1=0\nshmem N0=4096 N1=0\nvendor 1 2\n");
    }

    public FakeRoot container(String path, String mems, String cpus) {
        return write("sys/fs/cgroup/" + path + "/cpuset.mems.effective", mems)
                .write("sys/fs/cgroup/" + path + "/cpuset.cpus.effective", cpus);
    }

    public FakeRoot write(String path, String text) {
        try {
            Files.createDirectories(root.resolve(path).getParent());
            Files.writeString(root.resolve(path), text);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public KernelFiles files() {
        return new KernelFiles(root);
    }
}
