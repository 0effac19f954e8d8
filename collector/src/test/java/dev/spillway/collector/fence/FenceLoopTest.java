package dev.spillway.collector.fence;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.kernel.RemedyProbe;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.collector.sampling.FloorStore;
import dev.spillway.collector.sampling.RemedyState;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.RemedySupport;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pause.Releases;
import dev.spillway.testkit.Pods;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real sampler and fences on a folder of kernel files. The machine has 8 GiB, of which the pod uses 1 and 2 are free. */
class FenceLoopTest {
    private static final String PODS = "sys/fs/cgroup/kubepods/burstable/pod";

    @TempDir
    Path folder;

    @TempDir
    Path notes;

    private final HoldReports reports = new HoldReports();
    private final List<Runnable> stalled = new ArrayList<>();
    private Executor writers = Runnable::run;
    private FenceLoop.Switches switches = FenceLoop.Switches.NONE;
    private boolean apiServerAnswers = true;
    private FakeRoot root;
    private PodFences fences;
    private FenceLoop loop;
    private Sampler sampler;
    private long uptimeSeconds = 100;

    @BeforeEach
    void makeNode() throws IOException {
        root = new FakeRoot(folder).write("sys/fs/cgroup/kubepods/memory.high", "max\n");
        for (String uid : List.of("a", "b")) {
            root.pod("kubepods/burstable/pod" + uid).write(PODS + uid + "/memory.high", "max\n");
        }
        use(1024);
        restart();
    }

    private void restart() throws IOException {
        fences = new PodFences(notes, task -> writers.execute(task));
        loop = new FenceLoop(folder, notes, fences, reports);
        List<WatchedPod> pods = Stream.of("a", "b")
                .map(name -> WatchedPod.of(Pods.requesting(Pods.named("apps", name, "n"), "100Mi", "1", false)
                        .build()))
                .toList();
        PodSource source = new PodSource() {
            @Override
            public Optional<List<WatchedPod>> pods() {
                return Optional.of(pods).filter(known -> apiServerAnswers);
            }

            @Override
            public NodeFacts node() {
                return NodeFacts.NONE;
            }
        };
        RemedyState state = new RemedyState() {
            @Override
            public RemedySupport support(KernelFiles files, CgroupLayout layout) {
                return RemedyProbe.ofNode(files, layout);
            }

            @Override
            public InForce inForce(String uid) {
                return fences.inForce(uid, null);
            }
        };
        PolicySet policy = PolicyFiles.parse("reserve: 400Mi", "policy");
        sampler = new Sampler("n", source, 4096, null, new FloorStore(), state, () -> policy);
    }

    private void use(long mebibytes) {
        root.write(PODS + "a/memory.current", mebibytes * MIB + "\n")
                .write(PODS + "a/memory.stat", "anon " + mebibytes * MIB + "\n")
                .write(PODS + "a/memory.numa_stat", "anon N0=" + mebibytes * MIB + " N1=0\n")
                .node(0, "0-3", (3072 - mebibytes) * 512)
                .node(1, "4-7", (3072 - mebibytes) * 512);
    }

    private void tick(int times) throws IOException {
        for (int i = 0; i < times; i++) {
            root.write("proc/uptime", ++uptimeSeconds + ".00 0\n");
            loop.tick(sampler, switches);
        }
    }

    private String file(String path) throws IOException {
        return Files.readString(folder.resolve(PODS + path)).strip();
    }

    private long mebibytes(String path) throws IOException {
        return Long.parseLong(file(path)) / MIB;
    }

    @Test
    void aCalmNodeKeepsItsFencesFromTheSamplesReading() throws IOException {
        tick(1);
        String fence = file("a/memory.high");
        root.write(PODS + "a/memory.high", "max\n");
        tick(1);
        assertThat(file("a/memory.high")).isEqualTo("max");

        sampler.next(new KernelFiles(folder), 0);
        tick(1);

        assertThat(file("a/memory.high")).isEqualTo(fence);
        assertThat(sampler.takeSampled()).isEmpty();
    }

    @Test
    void aSamplesReadingIsNotUsedOnceThereIsANewerOne() {
        sampler.next(new KernelFiles(folder), 0);
        sampler.whole(new KernelFiles(folder));

        assertThat(sampler.takeSampled()).isEmpty();
    }

    private void hold() throws IOException {
        tick(1);
        use(2750);
        tick(2);
        assertThat(reports.all())
                .singleElement()
                .matches(hold -> hold.pod().name().equals("a") && hold.wallBytes() != null);
    }

    @Test
    void aFenceStandsBeforeAnythingHappensWithANoteAndAHeartbeatAndNoReport() throws IOException {
        tick(1);

        assertThat(mebibytes("a/memory.high")).isBetween(2668L, 2672L);
        assertThat(file("a/memory.max")).isEqualTo("max");
        assertThat(notes.resolve("fences/a")).hasContent("max " + folder.resolve(PODS + "a/memory.high"));
        assertThat(notes.resolve("heartbeat")).hasContent("101");
        assertThat(reports.all()).isEmpty();
    }

    @Test
    void noFenceIsWrittenUnderAStaleHeartbeat() throws IOException {
        Files.writeString(notes.resolve("heartbeat"), "7\n");
        writers = write -> {
            assertThat(notes.resolve("heartbeat")).hasContent("101");
            write.run();
        };
        tick(1);

        assertThat(file("a/memory.high")).isNotEqualTo("max");
    }

    @Test
    void aFenceThatLandsAfterItsNoteWasTakenAwayGetsItsNoteBack() throws IOException {
        writers = stalled::add;
        tick(1);
        Files.delete(notes.resolve("fences/a"));
        stalled.forEach(Runnable::run);
        tick(12);

        assertThat(notes.resolve("fences/a")).hasContent("max " + folder.resolve(PODS + "a/memory.high"));
    }

    @Test
    void fencesAreKeptWhileTheApiServerIsAwayAndAnEndedHoldWaitsForTheBroker() throws IOException {
        tick(1);
        apiServerAnswers = false;
        hold();
        use(1024);
        tick(20);

        assertThat(file("a/memory.max")).isEqualTo("max");
        assertThat(reports.all()).singleElement().extracting(Hold::end).isEqualTo(HoldEnd.SHRANK);
        reports.delivered(reports.all());
        assertThat(reports.all()).isEmpty();
    }

    @Test
    void aSampleShowsThatAFenceWasLiftedEvenBeforeTheNextTick() throws IOException {
        hold();
        assertThat(sampledFenceBytes()).isEqualTo(Long.valueOf(file("a/memory.high")));

        root.write(PODS + "a/memory.high", "max\n");

        assertThat(sampledFenceBytes()).isNull();
    }

    private Long sampledFenceBytes() {
        return sampler.whole(root.files()).orElseThrow().sample().pods().get(0).fenceBytes();
    }

    @Test
    void whatSystemdResetsIsSetAgainAndALimitGrantedMeanwhileIsTheOneRestored() throws IOException {
        hold();
        String fence = file("a/memory.high");
        root.write(PODS + "a/memory.high", "max\n").write(PODS + "a/memory.max", 6 * GIB + "\n");
        tick(1);
        assertThat(file("a/memory.high")).isEqualTo(fence);
        assertThat(mebibytes("a/memory.max")).isBetween(2800L, 3072L);
        assertThat(sampler.whole(root.files())
                        .orElseThrow()
                        .sample()
                        .pods()
                        .get(0)
                        .usage()
                        .limitBytes())
                .isEqualTo(6 * GIB);

        fences.restoreAll();

        assertThat(List.of(file("a/memory.high"), file("a/memory.max"))).containsExactly("max", "" + 6 * GIB);
        assertThat(notes.resolve("fences")).isEmptyDirectory();
    }

    @Test
    void aStricterValueIsNeverLoosenedAndIsNoHoldOfOurs() throws IOException {
        root.write(PODS + "a/memory.high", GIB + "\n");
        tick(1);
        use(2750);
        tick(3);

        assertThat(List.of(file("a/memory.high"), file("a/memory.max"))).containsExactly("" + GIB, "max");
        assertThat(reports.all()).isEmpty();
    }

    @Test
    void oneSlowWriteDelaysNoOtherPodAndIsNotRepeated() throws IOException {
        writers = task -> {
            if (stalled.isEmpty()) {
                stalled.add(task);
            } else {
                task.run();
            }
        };
        tick(12);

        assertThat(List.of(file("a/memory.high"), file("b/memory.high"))).containsOnlyOnce("max");
        stalled.get(0).run();
        assertThat(List.of(file("a/memory.high"), file("b/memory.high"))).doesNotContain("max");
    }

    @Test
    void aWriteThatFailsDoesNotForgetTheFenceThatStillStands() throws IOException {
        tick(1);
        Path high = folder.resolve(PODS + "a/memory.high");
        Path aside = Files.move(high, high.resolveSibling("aside"));
        Files.createSymbolicLink(high, aside);
        root.node(0, "0-3", 1024);
        tick(12);
        assertThat(fences.failing()).isOne();
        assertThat(fences.inForce("a", null).fenceBytes()).isEqualTo(Long.valueOf(file("a/aside")));

        Files.move(aside, high, StandardCopyOption.REPLACE_EXISTING);
        fences.restoreAll();
        assertThat(file("a/memory.high")).isEqualTo("max");
    }

    @Test
    void nothingIsWrittenUnlessItIsNotedFirst() throws IOException {
        Files.createDirectory(notes.resolve("fences/.a"));
        tick(1);

        assertThat(file("a/memory.high")).isEqualTo("max");
        assertThat(fences.failing()).isOne();
    }

    @Test
    void afterACrashTheFencesStandForAWhileAndAreLiftedIfThePodsStayUnknown() throws IOException {
        hold();
        apiServerAnswers = false;
        restart();
        tick(14);
        assertThat(file("a/memory.max")).isNotEqualTo("max");
        assertThat(notes.resolve("heartbeat")).hasContent("103");

        tick(2);
        assertThat(List.of(file("a/memory.high"), file("a/memory.max"))).containsOnly("max");
    }

    @Test
    void nothingIsWrittenUntilThePauseSwitchHasBeenRead() throws IOException {
        switches = null;
        tick(3);

        assertThat(file("a/memory.high")).isEqualTo("max");
    }

    @Test
    void releasingAllFreesTheHeldPodForGoodAndLeavesTheOthersFenced() throws IOException {
        hold();
        switches = new FenceLoop.Switches(false, Releases.read(Releases.with(null, Releases.ALL, Instant.EPOCH)));
        use(2900);
        tick(20);

        assertThat(List.of(file("a/memory.high"), file("a/memory.max"))).containsOnly("max");
        assertThat(file("b/memory.high")).isNotEqualTo("max");
        assertThat(reports.all()).singleElement().extracting(Hold::end).isEqualTo(HoldEnd.BY_OPERATOR);
    }
}
