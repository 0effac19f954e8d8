package dev.spillway.collector.fence;

import static dev.spillway.model.Units.MIB;

import dev.spillway.fences.PodLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pod's fence and wall, and the note that undoes them. The note is written first. Each of its lines is {@code VALUE FILE}, after
 * lines of {@code wall BYTES} that say which values of memory.max are Spillway's. The chart's lift-fences.sh reads it too.
 */
final class PodFence {
    private static final String HIGH = "memory.high";
    private static final String MAX = "memory.max";
    private static final String WALL = "wall";

    /** A whole number of pages of any size. A wall is this much over a whole MiB, so that no pod's own limit is taken for one. */
    private static final long PAGES_BYTES = 64 << 10;

    private final Path folder;
    private final Path note;
    private final Setting high;
    private final Setting wall;
    private String noted = "";
    private volatile long highestWantedBytes = Long.MAX_VALUE;

    PodFence(Path folder, Path note) {
        this(
                folder,
                note,
                new Setting(folder.resolve(HIGH), null, List.of()),
                new Setting(folder.resolve(MAX), null, List.of()));
    }

    private PodFence(Path folder, Path note, Setting high, Setting wall) {
        this.folder = folder;
        this.note = note;
        this.high = high;
        this.wall = wall;
    }

    /** Takes over what an earlier collector left. Nothing when the note names no file. */
    static Optional<PodFence> from(Path note) throws IOException {
        Map<Path, String> earlier = new HashMap<>();
        List<String> walls = new ArrayList<>();
        for (String line : Files.readAllLines(note)) {
            String[] words = line.split(" ", 2);
            if (line.matches(WALL + " \\d{1,18}")) {
                walls.add(words[1]);
            } else if (line.matches("(max|\\d{1,18}) /.*/memory\\.(high|max)")) {
                earlier.put(Path.of(words[1]), words[0]);
            }
        }
        Path folder = earlier.keySet().stream().findFirst().map(Path::getParent).orElse(null);
        if (folder == null) {
            return Optional.empty();
        }
        Path high = folder.resolve(HIGH);
        List<String> fences =
                Files.exists(high) ? List.of(Files.readString(high).strip()) : List.of();
        return Optional.of(new PodFence(
                folder,
                note,
                new Setting(
                        high,
                        earlier.get(high),
                        fences.equals(Collections.singletonList(earlier.get(high))) ? List.of() : fences),
                new Setting(folder.resolve(MAX), earlier.get(folder.resolve(MAX)), List.copyOf(walls))));
    }

    /** With null, it undoes both. */
    void keep(@Nullable PodLimits limits, Executor writers) throws IOException {
        long toleranceBytes = limits == null ? 0 : limits.toleranceBytes();
        highestWantedBytes = limits == null ? Long.MAX_VALUE : wholeMebibytes(limits.highBytes()) + toleranceBytes;
        high.keep(limits == null ? null : wholeMebibytes(limits.highBytes()), toleranceBytes, this::save, writers);
        Long wallBytes = limits == null || limits.wallBytes() == null || high.earlier() == null
                ? null
                : wholeMebibytes(limits.wallBytes()) + PAGES_BYTES;
        // A wall under the pod's present use would kill it for its cache. It waits until the fence has taken that away.
        if (wallBytes == null || wallBytes > usageBytes()) {
            wall.keep(wallBytes, toleranceBytes, this::save, writers);
        }
        tidyNote();
    }

    void restore() throws IOException {
        wall.restore();
        high.restore();
        tidyNote();
    }

    private void tidyNote() throws IOException {
        if (isUndone()) {
            Files.deleteIfExists(note);
        } else if (!Files.exists(note)) {
            // lift-fences.sh took it just before a write landed.
            save();
        }
    }

    boolean isUndone() {
        return high.earlier() == null && wall.earlier() == null;
    }

    private static long wholeMebibytes(long bytes) {
        return (bytes + MIB - 1) / MIB * MIB;
    }

    /** All that is charged to it; zero once it is gone. */
    long usageBytes() {
        try {
            return Setting.bytes(
                    Files.readString(folder.resolve("memory.current")).strip());
        } catch (IOException e) {
            return 0;
        }
    }

    private void save() throws IOException {
        String text = Stream.concat(
                        wall.earlier() == null
                                ? Stream.empty()
                                : wall.ours().stream().map(value -> WALL + " " + value),
                        Stream.of(wall, high)
                                .filter(setting -> setting.earlier() != null)
                                .map(setting -> setting.earlier() + " " + setting.file()))
                .collect(Collectors.joining("\n", "", "\n"));
        if (!text.equals(noted) || !Files.exists(note)) {
            Files.move(
                    Files.writeString(note.resolveSibling("." + note.getFileName()), text),
                    note,
                    StandardCopyOption.ATOMIC_MOVE);
            noted = text;
        }
    }

    /** False while the kernel still shows an earlier, higher fence. */
    boolean isAsLowAsWanted() {
        Long bytes = high.inForceBytes();
        return bytes != null && bytes <= highestWantedBytes;
    }

    @Nullable
    Long fenceBytes() {
        return high.stillInForceBytes();
    }

    @Nullable
    Long wallBytes() {
        return wall.inForceBytes();
    }

    /** The pod's own limit, given the memory.max that was read. */
    @Nullable
    Long grantedLimit(@Nullable Long readBytes) {
        String earlier = wall.earlier();
        if (earlier == null || !wall.ours().contains(String.valueOf(readBytes))) {
            return readBytes;
        }
        return earlier.equals("max") ? null : Long.valueOf(earlier);
    }

    Optional<String> failure() {
        return high.failure().or(wall::failure);
    }
}
