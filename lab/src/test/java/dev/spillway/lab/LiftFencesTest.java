package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart's script on plain files. The test sets the uptime, and counts the script's rounds through a stand-in for sleep. */
class LiftFencesTest {
    @TempDir
    Path folder;

    @AutoClose
    private Child script;

    private Path high;
    private Path max;
    private Path note;

    @BeforeEach
    void fenceAPod() throws IOException {
        Path cgroup = Files.createDirectories(folder.resolve("a pod.slice"));
        high = Files.writeString(cgroup.resolve("memory.high"), "100");
        max = Files.writeString(cgroup.resolve("memory.max"), "200");
        note = Files.createDirectories(folder.resolve("fences")).resolve("uid");
        Files.writeString(note, "max " + high + "\n4096 " + max);
        set("uptime", "1000.25 7.00\n");
        set("heartbeat", "1000");
        set("rounds", "");
        set("sleep", "#!/bin/sh\necho >>\"${0%/*}/rounds\"\nexec /bin/sleep 0.02\n");
        Files.setPosixFilePermissions(folder.resolve("sleep"), PosixFilePermissions.fromString("rwx------"));
        script = new Child(
                folder.resolve("log"),
                Map.of("UPTIME_FILE", folder.resolve("uptime").toString(), "PATH", folder + ":/usr/bin:/bin"),
                List.of(
                        "/bin/sh",
                        Tools.ROOT.resolve("k8s/chart/files/lift-fences.sh").toString(),
                        folder.toString()));
        awaitAWholeRound();
    }

    @Test
    void fencesStandForFifteenSecondsAfterTheLastHeartbeatAndNoLonger() throws IOException {
        passTo(1015);
        assertFenced();
        passTo(1016);
        assertLifted();
        assertThat(script.process().isAlive()).isTrue();
    }

    @Test
    void aHeartbeatKeepsThemAndOneThatCannotBeReadChangesNothing() throws IOException {
        passTo(1010);
        set("heartbeat", "1010\n");
        passTo(1020);
        for (String heartbeat : List.of("", "soon", "99999")) {
            set("heartbeat", heartbeat);
            awaitAWholeRound();
            assertFenced();
        }
        passTo(1026);
        assertLifted();
    }

    @Test
    void onlyFencesAndWallsAreWrittenAndAVanishedCgroupIsFine() throws IOException {
        Path other = Files.writeString(high.resolveSibling("cgroup.kill"), "0");
        Path gone = folder.resolve("memory.high");
        Files.writeString(note, "1 " + other + "\nmax " + gone + "\n\n" + Files.readString(note));
        passTo(1016);
        assertLifted();
        assertThat(other).hasContent("0");
        assertThat(gone).doesNotExist();
    }

    @Test
    void aLimitThatTheKubeletHasGrantedSinceStays() throws IOException {
        Files.writeString(note, "wall 150\nwall 180\n" + Files.readString(note));
        passTo(1016);
        assertThat(high).hasContent("max");
        assertThat(max).hasContent("200");
        assertThat(note).doesNotExist();
    }

    @Test
    void aWallThatTheNoteNamesGoes() throws IOException {
        Files.writeString(note, "wall 150\nwall 200\n" + Files.readString(note));
        passTo(1016);
        assertLifted();
    }

    @Test
    void aWriteThatFailsIsTriedAgain() throws IOException {
        Files.delete(high);
        Files.createSymbolicLink(high, Files.createDirectory(folder.resolve("unwritable")));
        passTo(1016);
        assertThat(note).exists();
        set("a pod.slice/memory.high", "100");
        awaitAWholeRound();
        assertLifted();
    }

    @Test
    void sigtermLiftsAtOnceAndAlsoWhatTheCollectorWritesAsItEnds() throws Exception {
        script.signal("TERM");
        Tools.await("the fence to go", () -> Files.readString(high).equals("max\n"));
        set("a pod.slice/memory.high", "100");
        set("uptime", "1004.00 7.00\n");
        Tools.await("the script's end", () -> !script.process().isAlive());
        assertLifted();
        assertThat(script.process().exitValue()).isZero();
        assertThat(folder.resolve("heartbeat")).doesNotExist();
    }

    private void assertFenced() {
        assertThat(high).hasContent("100");
        assertThat(max).hasContent("200");
        assertThat(note).exists();
    }

    private void assertLifted() {
        assertThat(high).hasContent("max");
        assertThat(max).hasContent("4096");
        assertThat(note).doesNotExist();
    }

    private void passTo(int uptimeSeconds) throws IOException {
        set("uptime", uptimeSeconds + ".99 7.00\n");
        awaitAWholeRound();
    }

    private void awaitAWholeRound() throws IOException {
        long rounds = Files.size(folder.resolve("rounds"));
        Tools.await("a round", () -> Files.size(folder.resolve("rounds")) >= rounds + 2);
    }

    private void set(String name, String text) throws IOException {
        Files.move(
                Files.writeString(folder.resolve("next"), text), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }
}
