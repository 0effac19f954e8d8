package dev.spillway.collector.sampling;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.model.Binding;
import dev.spillway.model.Capacity;
import dev.spillway.model.NumaCapacity;
import dev.spillway.model.PodNuma;
import dev.spillway.model.PodSample;
import dev.spillway.model.PodUsage;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SamplerTest {
    private static final String POD = "kubepods/burstable/podaa-11";

    @TempDir
    Path folder;

    private FakeRoot root;

    @BeforeEach
    void makeRoot() {
        root = new FakeRoot(folder);
    }

    private static PodBuilder pod() {
        return Pods.named("a", "aa-11", "n")
                .withNewStatus()
                .withPhase("Running")
                .addNewContainerStatus()
                .withContainerID("containerd://c0ffee")
                .endContainerStatus()
                .endStatus();
    }

    private static Sampler sampler(PodBuilder pod) {
        return new Sampler("n", PodSource.fixed(List.of(pod.build())), null);
    }

    private PodSample read(PodBuilder pod) {
        return sampler(pod).next(root.files(), 0).pods().get(0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                POD,
                "kubepods/podaa-11",
                "kubelet/kubepods/besteffort/podaa-11",
                "kubepods.slice/kubepods-podaa_11.slice",
                "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-podaa_11.slice",
                "kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/kubelet-kubepods-burstable-podaa_11.slice"
            })
    void aPodIsFoundUnderEveryLayout(String path) {
        root.pod(path);
        assertThat(read(pod()).on(0)).isEqualTo(new PodNuma(0, 8192, 12_288, 8192, null));
    }

    @Test
    void aStaticPodIsFoundByItsHash() {
        root.pod("kubepods/burstable/pod0123abcd");
        assertThat(read(pod().editMetadata()
                                .addToAnnotations(Annotations.CONFIG_MIRROR, "0123abcd")
                                .endMetadata())
                        .usage()
                        .usageBytes())
                .isEqualTo(20_480);
    }

    @Test
    void cgroupV1CountsPagesOnItsHierarchicalLines() {
        String memory = "sys/fs/cgroup/memory/" + POD;
        root.write(memory + "/memory.numa_stat", "anon=0 N0=0\nhierarchical_anon=100 N0=100\n")
                .write(memory + "/memory.stat", "rss 0\ntotal_rss 5\n")
                .write(memory + "/memory.usage_in_bytes", "9")
                .write(memory + "/memory.limit_in_bytes", "9223372036854771712\n")
                .write(memory + "/c0ffee/memory.failcnt", "4")
                .write("sys/fs/cgroup/cpuset/" + POD + "/c0ffee/cpuset.effective_mems", "1");
        PodSample read = new Sampler("n", PodSource.fixed(List.of(pod().build())), 65_536)
                .next(root.files(), 0)
                .pods()
                .get(0);
        assertThat(read.on(0).anonBytes()).isEqualTo(6_553_600);
        assertThat(read.usage())
                .extracting(PodUsage::limitBytes, PodUsage::limitEvents)
                .containsExactly(null, 4L);
        assertThat(read.boundNumaNodes()).containsExactly(1);
    }

    @Test
    void bindingIsReadFromWorkloadContainersAlone() {
        root.pod(POD)
                .container(POD + "/sandbox", "0", "0")
                .container(POD + "/crio-conmon-c0ffee.scope", "0", "0")
                .container(POD + "/crio-c0ffee.scope", "0-1", "0-7");
        assertThat(read(pod()).binding()).isEqualTo(Binding.NONE);
        assertThat(read(pod().editMetadata()
                        .addToAnnotations(Annotations.NUMA_NODES, "1")
                        .endMetadata()))
                .extracting(PodSample::binding, PodSample::boundNumaNodes)
                .containsExactly(Binding.MEMORY, List.of(1));
        root.container(POD + "/crio-c0ffee.scope", "0-1", "5-6");
        assertThat(read(pod()))
                .extracting(PodSample::binding, PodSample::boundNumaNodes)
                .containsExactly(Binding.CPU_ONLY, List.of(1));
        root.container(POD + "/crio-c0ffee.scope", "0", "0-7");
        assertThat(read(pod()))
                .extracting(PodSample::binding, PodSample::boundNumaNodes)
                .containsExactly(Binding.MEMORY, List.of(0));
    }

    @Test
    void aPodThatVanishesMidReadCostsItsOwnReadingAlone() throws IOException {
        root.pod(POD);
        Files.delete(folder.resolve("sys/fs/cgroup/" + POD + "/memory.stat"));
        Sampler sampler = sampler(pod());
        assertThat(sampler.next(root.files(), 0).pods().get(0).usage()).isNull();
        assertThat(sampler.mountProblem()).isEmpty();
    }

    @Test
    void runningPodsWithoutCgroupsMeanAWrongMount() {
        Sampler sampler = sampler(pod());
        sampler.next(root.files(), 0);
        assertThat(sampler.mountProblem().orElseThrow())
                .contains("no cgroup for 1 of 1 running pods", "/sys/fs/cgroup is mounted");
    }

    @Test
    void podsComeEveryTenSecondsUntilHeadroomFalls() {
        Sampler sampler = sampler(pod());
        List<Integer> withPods = IntStream.range(0, 26)
                .filter(second -> {
                    root.write("proc/uptime", second + ".00 0")
                            .node(0, "0-3", (1 << 20) - Math.max(0, second - 22) * 50_000L);
                    return sampler.next(root.files(), 0).pods() != null;
                })
                .boxed()
                .toList();
        assertThat(withPods).containsExactly(0, 10, 20, 23, 24, 25);
    }

    @Test
    void capacityTakesFreeCpusFromTheCpuManager() {
        root.write("state", "{\"policyName\": \"static\", \"defaultCpuSet\": \"0,5-7\", \"checksum\": 1}");
        Sampler sampler = sampler(Pods.requesting(pod(), "1Gi", "2", true));
        sampler.next(root.files(), 0);
        Capacity capacity =
                sampler.capacity(new CpuManager(folder.resolve("state"), null)).orElseThrow();
        assertThat(capacity.requestedMemoryBytes()).isEqualTo(GIB);
        assertThat(capacity.numaNodes()).extracting(NumaCapacity::freeCpus).containsExactly(1, 3);
        assertThat(sampler.capacity(new CpuManager(folder.resolve("absent"), null))
                        .orElseThrow()
                        .numaNodes())
                .extracting(NumaCapacity::freeCpus)
                .containsOnlyNulls();
    }

    @Test
    void aNodePastThePodLimitIsRefused() {
        List<Pod> pods = IntStream.rangeClosed(0, Sample.MAX_PODS)
                .mapToObj(i -> Pods.named("a", "p" + i, "n").build())
                .toList();
        assertThatThrownBy(() -> new Sampler("n", PodSource.fixed(pods), null).next(root.files(), 0))
                .hasMessageContaining("past the limit of 2000");
    }

    @Test
    void aSampleSaysWhatIsInForceOnEveryTickAndAMovedPodIsNotBound() {
        root.pod(POD).container(POD + "/c0ffee", "1", "0-7");
        Sampler sampler = new Sampler(
                "n",
                PodSource.fixed(List.of(pod().build())),
                null,
                null,
                new FloorStore(),
                new RemedyState() {
                    @Override
                    public RemedySupport support(KernelFiles files, CgroupLayout layout) {
                        return RemedySupport.READY;
                    }

                    @Override
                    public InForce inForce(String uid) {
                        return new InForce(4096L, limit -> limit, "1");
                    }

                    @Override
                    public int count(RemedyKind kind) {
                        return 1;
                    }
                },
                () -> PolicyFiles.load("default"));
        sampler.next(root.files(), 0);
        root.write("proc/uptime", "101.25 0");

        assertThat(sampler.next(root.files(), 0).pods().get(0))
                .extracting(PodSample::fenceBytes, PodSample::movedTo, PodSample::binding)
                .containsExactly(4096L, List.of(1), Binding.NONE);
    }

    @Test
    void aSampleSaysWhatBindsAPodBesideItsAnnotation() {
        root.pod(POD).container(POD + "/c0ffee", "0-1", "4-7");
        PodSample read = read(pod().editMetadata()
                .addToAnnotations(Annotations.NUMA_NODES, "0")
                .endMetadata());

        assertThat(read.binding()).isEqualTo(Binding.MEMORY);
        assertThat(read.asUnannotated())
                .extracting(PodSample::binding, PodSample::boundNumaNodes)
                .containsExactly(Binding.CPU_ONLY, List.of(1));
    }
}
