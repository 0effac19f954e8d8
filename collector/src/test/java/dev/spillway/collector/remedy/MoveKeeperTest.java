package dev.spillway.collector.remedy;

import static dev.spillway.model.Units.GIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.kernel.CgroupControls;
import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.kernel.RemedyProbe;
import dev.spillway.model.Order;
import dev.spillway.model.PodFacts;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Support;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.Pods;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real keeper on a folder of cgroup files, with the clocks passed in. */
class MoveKeeperTest {
    private static final String POD = "sys/fs/cgroup/kubepods/burstable/podaa-11";
    private static final long WALL_MILLIS = 1_000_000_000;

    private MoveKeeper keeper;
    private Executor writers = Runnable::run;
    private PodBuilder pod = movable("aa-11");
    private Optional<List<Order>> orders = Optional.empty();
    private FakeRoot root;
    private long uptimeMillis = 50_000;
    private long wallMillis = WALL_MILLIS;

    @TempDir
    Path folder;

    @TempDir
    Path notes;

    @BeforeEach
    void makeNode() {
        root = new FakeRoot(folder);
        for (String cgroup : List.of(
                "kubepods",
                "kubepods/burstable",
                "kubepods/burstable/podaa-11",
                "kubepods/burstable/podaa-11/c0ffee",
                "kubepods/burstable/podbb-22",
                "kubepods/burstable/podcc-33",
                "system.slice")) {
            root.write("sys/fs/cgroup/" + cgroup + "/memory.high", "max\n")
                    .write("sys/fs/cgroup/" + cgroup + "/cpuset.mems", "\n")
                    .container(cgroup, "0-2\n", "0-7");
        }
        restart();
    }

    private void restart() {
        keeper = new MoveKeeper(Notes.in(notes), task -> writers.execute(task));
    }

    private static PodBuilder movable(String name) {
        return Pods.requesting(Pods.named("apps", name, "n"), "100Mi", "1", false)
                .editMetadata()
                .addToAnnotations(Annotations.MOVE, "true")
                .endMetadata();
    }

    private static Order moveOf(String uid) {
        return new Order(uid, RemedyKind.MOVE, 0, List.of(1), 0, "d", WALL_MILLIS + 120_000, 120);
    }

    private static Order move(Integer... mems) {
        return new Order("aa-11", RemedyKind.MOVE, 0, List.of(mems), 0, "d", WALL_MILLIS + 120_000, 120);
    }

    private Collection<String> given(Order... live) {
        orders = Optional.of(List.of(live));
        return round();
    }

    private Collection<String> round() {
        PodFacts facts = Facts.of(pod.build());
        MoveKeeper.Moment now = new MoveKeeper.Moment(
                orders,
                Map.of(facts.uid(), facts, "cc-33", Facts.of(movable("cc-33").build())),
                PolicyFiles.load("gentle").base(),
                uptimeMillis,
                wallMillis);
        return keeper.keep(now, new CgroupControls(folder, null)).values();
    }

    private String values() throws IOException {
        return Files.readString(folder.resolve(POD + "/cpuset.mems")).strip();
    }

    private Map<Path, String> everyFile() throws IOException {
        Map<Path, String> texts = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                texts.put(folder.relativize(file), Files.readString(file));
            }
        }
        return texts;
    }

    @Test
    void ordersAreAppliedToThePodsOneFileAndTheirRemovalRestoresIt() throws IOException {
        Map<Path, String> before = everyFile();

        assertThat(given(move(1, 2))).isEmpty();
        assertThat(values()).isEqualTo("1-2");
        assertThat(everyFile().entrySet().stream()
                        .filter(file -> !file.getValue().equals(before.get(file.getKey())))
                        .map(Map.Entry::getKey))
                .containsExactlyInAnyOrder(Path.of(POD, "cpuset.mems"));
        assertThat(keeper.inForce()).containsExactly(Map.entry("aa-11", "1-2"));

        given(move(1, 2));
        given();
        assertThat(values()).isEqualTo("0-2");
        assertThat(keeper.inForce()).isEmpty();
        assertThat(keeper.isIdle(List.of())).isTrue();
    }

    @Test
    void anOrderThatIsNotSoundWritesNothing() throws IOException {
        Map<Path, String> before = everyFile();

        for (Order order : List.of(moveOf("bb-22"), moveOf("../../system.slice"), moveOf(""), move(), move(7, -1))) {

            assertThat(given(order)).as("%s", order).hasSize(1);
        }
        root.container("kubepods/burstable/podaa-11/c0ffee", "0", "0-7");
        assertThat(given(move(1))).singleElement().asString().contains("its memory is bound");
        root.container("kubepods/burstable/podaa-11/c0ffee", "0-2\n", "0-7");
        pod = pod.editMetadata().addToAnnotations(Annotations.PROTECT, "true").endMetadata();
        assertThat(given(move(1))).hasSize(1);
        assertThat(everyFile()).isEqualTo(before);
    }

    @Test
    void aHoldIsNoOrderAndWritesNothing() throws IOException {
        Map<Path, String> before = everyFile();

        given(new Order("aa-11", RemedyKind.HOLD, GIB, List.of(), 0, "d", WALL_MILLIS + 120_000, 120));

        assertThat(everyFile()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -3_600_000})
    void anOrderDiesByUptimeWhateverTheWallClockSaysAndARestartDoesNotReviveIt(long wallErrorMillis)
            throws IOException {
        wallMillis += wallErrorMillis;
        given(move(1));
        uptimeMillis += 119_000;
        round();
        assertThat(values()).isEqualTo("1");

        uptimeMillis += 1_000;
        round();
        assertThat(values()).isEqualTo("0-2");
        restart();
        round();
        assertThat(values()).isEqualTo("0-2");
    }

    @Test
    void anOrderLivesNoLongerThanTheNodesOwnPolicyAllows() throws IOException {
        given(new Order("aa-11", RemedyKind.MOVE, 0, List.of(1), 0, "d", Long.MAX_VALUE, Long.MAX_VALUE));
        assertThat(values()).isEqualTo("1");
        uptimeMillis += 120_000;
        round();

        assertThat(values()).isEqualTo("0-2");
    }

    @Test
    void afterACrashTheEarlierValuesReturnWithoutTheApiServer() throws IOException {

        given(move(1));
        restart();
        orders = Optional.empty();
        round();

        assertThat(values()).isEqualTo("0-2");
    }

    @Test
    void nothingIsWrittenUnlessTheEarlierValueIsNotedFirst() throws IOException {
        Files.createDirectory(notes.resolve("move.new"));

        assertThat(given(move(1))).hasSize(1);
        assertThat(values()).isEmpty();
    }

    @Test
    void closingReleasesAndNoLaterRoundApplies() throws IOException {
        given(move(1));
        keeper.close();
        keeper.releaseAll(new CgroupControls(folder, null));
        round();

        assertThat(values()).isEqualTo("0-2");
    }

    @ParameterizedTest
    @CsvSource({
        "5.4.0-91-generic, OLD_KERNEL, OLD_KERNEL",
        "5.10.0, READY, OLD_KERNEL",
        "5.15.0, READY, READY",
        "6.1.0-18-amd64, READY, READY"
    })
    void theNodeSaysWhatItsKernelAllows(String release, Support hold, Support move) {
        root.write("proc/sys/kernel/osrelease", release);

        assertThat(RemedyProbe.ofNode(root.files(), CgroupLayout.find(root.files(), null)))
                .isEqualTo(new RemedySupport(hold, move));
    }

    @Test
    void theNodeSaysWhenAFileIsNotThereToWriteOrItHasCgroupV1() throws IOException {
        Files.delete(folder.resolve("sys/fs/cgroup/kubepods/cpuset.mems"));

        assertThat(RemedyProbe.ofNode(root.files(), CgroupLayout.find(root.files(), null)))
                .isEqualTo(new RemedySupport(Support.READY, Support.NOT_WRITABLE));
        assertThat(RemedyProbe.ofNode(root.files(), new CgroupLayout(false, List.of()))
                        .hold())
                .isEqualTo(Support.CGROUP_V1);
    }

    @Test
    void notesAreKeptWhileThePodsCgroupsCannotBeFound() {
        given(move(1));

        assertThat(keeper.releaseAll(new CgroupControls(notes, null))).hasSize(1);
        restart();
        assertThat(keeper.noted()).containsExactly("aa-11");
    }

    @Test
    void aMoveThatBlocksDelaysNoOthersEnd() throws IOException {
        given(move(1));
        writers = blocked -> writers = Runnable::run;
        given(move(1), moveOf("cc-33"));

        given(moveOf("cc-33"));

        assertThat(values()).isEqualTo("0-2");
        assertThat(keeper.inForce()).containsOnlyKeys("cc-33");
    }

    @Test
    void aPodWhoseOwnerHasNotAllowedMovesIsNotMoved() throws IOException {
        pod = pod.editMetadata().removeFromAnnotations(Annotations.MOVE).endMetadata();

        assertThat(given(move(1))).singleElement().asString().contains("has not allowed it");
        assertThat(values()).isEmpty();
    }
}
