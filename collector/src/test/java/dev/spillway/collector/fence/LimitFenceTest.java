package dev.spillway.collector.fence;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.kernel.RemedyProbe;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.collector.sampling.FloorStore;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.model.MemoryKind;
import dev.spillway.model.NodeFacts;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pause.Releases;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real sampler and fences on a folder of kernel files, with one container whose limit is 1000 MiB. */
class LimitFenceTest {
    private static final String POD = "sys/fs/cgroup/kubepods/poda";

    @TempDir
    Path folder;

    @TempDir
    Path notes;

    private final Map<String, String> annotations = new HashMap<>(Map.of(Annotations.MEMORY_CEILING, "1250Mi"));
    private String policy = "ownLimit: {resizeNamespaces: [apps], evictNamespaces: [apps], maxHold: 10s}";
    private String containerId = "first";
    private String granted = "1000Mi";
    private @Nullable Long deletionGraceSeconds;
    private boolean paused;
    private long uptimeSeconds = 100;
    private FakeRoot root;
    private FenceLoop loop;
    private Sampler sampler;

    @BeforeEach
    void makeNode() throws IOException {
        root = new FakeRoot(folder).write("sys/fs/cgroup/kubepods/memory.high", "max\n");
        root.pod("kubepods/poda").write(POD + "/memory.high", "max\n").write(POD + "/first/memory.high", "max\n");
        use(100, 0);
        PodSource source = new PodSource() {
            @Override
            public Optional<List<WatchedPod>> pods() {
                return Optional.of(List.of(WatchedPod.of(pod())));
            }

            @Override
            public NodeFacts node() {
                return NodeFacts.NONE;
            }
        };
        loop = new FenceLoop(folder, notes, new PodFences(notes, Runnable::run), new HoldReports());
        Map<String, PolicySet> parsed = new HashMap<>();
        sampler = new Sampler(
                "n",
                source,
                4096,
                null,
                new FloorStore(),
                RemedyProbe::ofNode,
                () -> parsed.computeIfAbsent(policy, text -> PolicyFiles.parse(text, "policy")));
    }

    /** Its spec already asks for more than has been granted. */
    private Pod pod() {
        return Pods.requesting(Pods.named("apps", "a", "n"), "1250Mi", "1", true)
                .editMetadata()
                .addToAnnotations(annotations)
                .withDeletionTimestamp(deletionGraceSeconds == null ? null : "1970-01-01T00:00:00Z")
                .withDeletionGracePeriodSeconds(deletionGraceSeconds)
                .endMetadata()
                .withNewStatus()
                .addNewContainerStatus()
                .withName("main")
                .withContainerID("containerd://" + containerId)
                .withNewResources()
                .addToLimits("memory", new Quantity(granted))
                .endResources()
                .endContainerStatus()
                .endStatus()
                .build();
    }

    private void use(long heapMebibytes, long cacheMebibytes) {
        String stat = "anon %d\nfile %d\ninactive_file %2$d\n".formatted(heapMebibytes * MIB, cacheMebibytes * MIB);
        root.write(POD + "/memory.current", (heapMebibytes + cacheMebibytes) * MIB + "\n")
                .write(POD + "/memory.stat", stat)
                .write(POD + "/" + containerId + "/memory.stat", stat);
    }

    /** The container's memory.high, that many seconds later. */
    private String fenceAfter(int seconds) throws IOException {
        for (int i = 0; i < seconds; i++) {
            root.write("proc/uptime", ++uptimeSeconds + ".00 0\n");
            loop.tick(sampler, new FenceLoop.Switches(paused, Releases.NONE));
        }
        String text = Files.readString(folder.resolve(POD + "/" + containerId + "/memory.high"))
                .strip();
        return text.equals("max") ? text : Long.parseLong(text) / MIB + "Mi";
    }

    @Test
    void itStandsUnderTheGrantedLimitWithANoteAndGoesAtTheCeiling() throws IOException {
        assertThat(fenceAfter(1)).isEqualTo("929Mi");
        assertThat(notes.resolve("fences/container-first"))
                .hasContent("max " + folder.resolve(POD + "/first/memory.high"));
        granted = "1100Mi";
        assertThat(fenceAfter(1)).isEqualTo("1024Mi");
        granted = "1250Mi";
        assertThat(fenceAfter(1)).isEqualTo("max");
        fenceAfter(12);
        assertThat(notes.resolve("fences/container-first")).doesNotExist();
    }

    @Test
    void aRestartedContainerGetsItsOwn() throws IOException {
        fenceAfter(1);
        containerId = "second";
        root.write(POD + "/second/memory.high", "max\n");
        assertThat(fenceAfter(1)).isEqualTo("929Mi");
    }

    @Test
    void thereIsNoneWithoutBothTheOwnerAndTheOperatorOrInAPause() throws IOException {
        paused = true;
        assertThat(fenceAfter(11)).isEqualTo("max");
        paused = false;
        annotations.clear();
        assertThat(fenceAfter(11)).isEqualTo("max");
        annotations.put(Annotations.MEMORY_CEILING, "2Gi");
        policy = "extends: default";
        assertThat(fenceAfter(11)).isEqualTo("max");
    }

    @Test
    void itIsLiftedWhenNoHelpComes() throws IOException {
        use(930, 0);
        assertThat(fenceAfter(9)).isEqualTo("929Mi");
        assertThat(fenceAfter(3)).isEqualTo("max");
    }

    @Test
    void atTheCeilingItStaysForAnEvictionAndIsLiftedForTheShutdown() throws IOException {
        granted = "1250Mi";
        annotations.put(Annotations.AT_LIMIT, "evict");
        assertThat(fenceAfter(1)).isEqualTo("1168Mi");
        deletionGraceSeconds = 30L;
        assertThat(fenceAfter(2)).isEqualTo("1168Mi");
        assertThat(fenceAfter(1)).isEqualTo("max");
    }

    @Test
    void whatAnInitContainerLeftInThePodIsNotHeldAgainstTheContainer() throws IOException {
        use(400, 0);
        root.write(POD + "/memory.stat", "anon %d\nfile %d\nshmem %2$d\n".formatted(400 * MIB, 600 * MIB));
        fenceAfter(11);

        assertThat(sampler.next(root.files(), 0).limits()).isEmpty();
    }

    @Test
    void aCacheThatFillsTheLimitIsNotReportedAndAHeapIs() throws IOException {
        for (int cache = 10; cache <= 900; cache += 10) {
            use(100, cache);
            fenceAfter(1);
            assertThat(sampler.next(root.files(), 0).limits()).isEmpty();
        }
        use(900, 100);
        fenceAfter(1);
        assertThat(sampler.next(root.files(), 0).limits())
                .singleElement()
                .matches(report -> report.heldBytes() == 900 * MIB && report.grew() == MemoryKind.ANONYMOUS);
    }
}
