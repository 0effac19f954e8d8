package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodUsage;
import dev.spillway.model.Sample;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of memory, through the real readers. */
class HeldMemoryTest {
    private static final String POD = "sys/fs/cgroup/kubepods/burstable/podaa-11/";
    private static final String POD_V1 = "sys/fs/cgroup/memory/kubepods/podaa-11/";

    @TempDir
    Path folder;

    private FakeRoot root;

    @BeforeEach
    void makeRoot() {
        root = new FakeRoot(folder);
    }

    private Sample sample() {
        Pod pod = Pods.named("a", "aa-11", "n")
                .withNewStatus()
                .withPhase("Running")
                .addNewContainerStatus()
                .withContainerID("containerd://c0ffee")
                .endContainerStatus()
                .endStatus()
                .build();
        return new Sampler("n", PodSource.fixed(List.of(pod)), null).next(root.files(), 0);
    }

    private PodUsage usage() {
        return sample().pods().get(0).usage();
    }

    private FakeRoot podWith(String stat) {
        return root.pod("kubepods/burstable/podaa-11").write(POD + "memory.stat", stat.replace(';', '\n'));
    }

    @ParameterizedTest
    @CsvSource({
        "locked files, anon 10;file 500;active_anon 10;unevictable 500, 510, 0",
        "pipes, anon 10;active_anon 10;kernel 307;pagetables 7, 317, 300",
        "sockets, anon 10;inactive_anon 10;sock 200, 210, 200",
        "dentries, anon 10;active_anon 10;kernel 900;slab_reclaimable 900, 10, 0",
        "MADV_FREE, anon 700;active_anon 100;inactive_file 600, 100, 0",
        "a kernel with no total, anon 10;shmem 5;slab_unreclaimable 20;kernel_stack 1, 36, 0"
    })
    void whatReclaimCannotDropIsHeld(String kind, String stat, long heldBytes, long unplacedBytes) {
        podWith(stat);
        assertThat(usage())
                .as(kind)
                .extracting(PodUsage::heldBytes, PodUsage::unplacedBytes)
                .containsExactly(heldBytes, unplacedBytes);
    }

    @Test
    void lockedFilesAreHeldOnTheirNodeAndAreNotItsCache() {
        podWith("anon 10")
                .write(POD + "memory.numa_stat", "anon N0=10\nfile N0=600\nactive_anon N0=10\nunevictable N0=500\n");
        assertThat(sample().pods().get(0).on(0))
                .extracting(PodNuma::heldBytes, PodNuma::cacheBytes)
                .containsExactly(510L, 100L);
    }

    @Test
    void cacheUnderMemoryMinIsNoHeadroomAsFarAsTheCgroupsAboveAllow() {
        root.pod("kubepods/burstable/podaa-11");
        long unprotectedBytes = sample().numaNodes().get(0).headroomBytes();
        root.write(POD + "memory.min", "16384\n");
        assertThat(sample().numaNodes().get(0).headroomBytes()).isEqualTo(unprotectedBytes - 4096);
        assertThat(usage().heldBytes()).isEqualTo(16_384);

        root.write("sys/fs/cgroup/kubepods/memory.min", "0\n");
        assertThat(sample().numaNodes().get(0).headroomBytes()).isEqualTo(unprotectedBytes);
    }

    @ParameterizedTest
    @CsvSource({"0, 60, 0", "500, 60, 400", "max, 60, 900", "max, 0,"})
    void swapRoomIsWhatItsContainersMayStillSwapOfWhatTheyHave(String containerMax, int swappiness, Long roomBytes) {
        podWith("anon 900")
                .write("proc/meminfo", "MemTotal: 8388608 kB\nMemFree: 5 kB\nSwapTotal: 9 kB\nSwapFree: 8 kB\n")
                .write("proc/sys/vm/swappiness", "" + swappiness)
                .write(POD + "memory.swap.current", "100")
                .write(POD + "memory.swap.max", "max\n")
                .write(POD + "c0ffee/memory.swap.max", containerMax);
        assertThat(usage().swapRoomBytes()).isEqualTo(roomBytes);
    }

    @Test
    void onCgroupV1ALimitWithSwapAccountingAndSocketsAreSeen() {
        root.write(POD_V1 + "memory.usage_in_bytes", "99")
                .write(POD_V1 + "memory.stat", "total_rss 5\ntotal_active_anon 5\ntotal_unevictable 40\n")
                .write(POD_V1 + "memory.kmem.tcp.usage_in_bytes", "7")
                .write(POD_V1 + "c0ffee/memory.failcnt", "0")
                .write(POD_V1 + "c0ffee/memory.memsw.failcnt", "3");
        assertThat(usage())
                .extracting(PodUsage::heldBytes, PodUsage::limitEvents)
                .containsExactly(52L, 3L);
    }

    @Test
    void anOldCrunsNestedCgroupHasTheBinding() {
        podWith("anon 1")
                .container("kubepods/burstable/podaa-11/crio-c0ffee.scope", "0-1", "0-7")
                .container("kubepods/burstable/podaa-11/crio-c0ffee.scope/container", "1", "0-7");
        assertThat(sample().pods().get(0).boundNumaNodes()).containsExactly(1);
    }

    @Test
    void thePodsSharedLimitIsReadWhereThereIsOne() {
        podWith("anon 1")
                .write("sys/fs/cgroup/kubepods/memory.max", "max\n")
                .write("sys/fs/cgroup/kubepods/memory.current", "900")
                .write("sys/fs/cgroup/kubepods/memory.stat", "active_file 50\ninactive_file 20\nslab_reclaimable 10\n");
        assertThat(sample().podsLimit()).isNull();
        root.write("sys/fs/cgroup/kubepods/memory.max", "1000\n");
        assertThat(sample().podsLimit().headroomBytes()).isEqualTo(175);
    }

    @Test
    void theLargestAndTheFastestGrowingCgroupsOutsideThePodsAreSampled() {
        podWith("anon 1").write("sys/fs/cgroup/kubepods/memory.current", "" + 9 * GIB);
        IntStream.range(0, 6)
                .forEach(i -> root.write(
                        "sys/fs/cgroup/system.slice/large-" + i + ".service/memory.current", "" + (1 + i) * GIB));
        Sampler sampler = new Sampler("n", PodSource.fixed(List.of()), null);
        root.write("sys/fs/cgroup/system.slice/small.service/memory.current", "" + 9 * GIB)
                .write("sys/fs/cgroup/system.slice/small.service/memory.stat", "anon " + 20 * MIB);
        sampler.next(root.files(), 0);
        root.write("proc/uptime", "110 0")
                .write("sys/fs/cgroup/system.slice/small.service/memory.stat", "anon " + 50 * MIB);

        assertThat(sampler.next(root.files(), 0).hostCgroups())
                .containsExactly(
                        new HostCgroup("system.slice/large-5.service", 6 * GIB, 0, 0),
                                new HostCgroup("system.slice/large-4.service", 5 * GIB, 0, 0),
                        new HostCgroup("system.slice/large-3.service", 4 * GIB, 0, 0),
                                new HostCgroup("system.slice/small.service", 50 * MIB, 30 * MIB, 30 * MIB));
    }

    @Test
    void whatKubepodsLeavesUnclaimedOfItsMemoryMinIsSharedWhereProtectionIsRecursive(@TempDir Path own) {
        FakeRoot node = new FakeRoot(own).pod("kubepods/podaa-11");
        node.write("sys/fs/cgroup/kubepods/memory.min", "1000000")
                .write("sys/fs/cgroup/kubepods/memory.current", "20480")
                .write("sys/fs/cgroup/kubepods/podaa-11/memory.min", "0");
        LongSupplier held = () -> new Sampler(
                        "n",
                        PodSource.fixed(List.of(Pods.named("a", "aa-11", "n").build())),
                        null)
                .next(node.files(), 0)
                .pods()
                .get(0)
                .usage()
                .heldBytes();
        assertThat(held.getAsLong()).isEqualTo(12_288);

        node.write("proc/self/mounts", "cgroup2 /sys/fs/cgroup cgroup2 rw,nsdelegate,memory_recursiveprot 0 0");

        assertThat(held.getAsLong()).isEqualTo(20_480);
    }
}
