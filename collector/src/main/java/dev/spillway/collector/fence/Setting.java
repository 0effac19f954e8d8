package dev.spillway.collector.fence;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.platform.service.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One limit file of one pod's cgroup. Spillway only ever makes it stricter than what it found there. A value that it did not write
 * was set by something else, such as systemd on a reload or the kubelet on a resize, and becomes the one to put back.
 *
 * <p>The kernel makes a writer reclaim whatever is over the new value, so each write runs by itself and delays no other.
 */
final class Setting {
    private final Path file;
    private volatile @Nullable String earlier;
    private volatile List<String> ours;
    private volatile @Nullable Long inForceBytes;
    private volatile @Nullable String failure;
    private volatile boolean writing;

    /** Saves {@link #earlier} and {@link #ours} where they outlive the process. */
    interface Note {
        void save() throws IOException;
    }

    Setting(Path file, @Nullable String earlier, List<String> ours) {
        this.file = file;
        this.earlier = earlier;
        this.ours = ours;
    }

    Path file() {
        return file;
    }

    /** The value to put back; null while the file is not Spillway's. */
    @Nullable
    String earlier() {
        return earlier;
    }

    /** The value that is being written and the one before it, since a failure or a crash may leave either. */
    List<String> ours() {
        return ours;
    }

    /** Spillway's value, as last read back from the kernel. */
    @Nullable
    Long inForceBytes() {
        return inForceBytes;
    }

    /** The same, but checked against the file now, since lift-fences.sh may have undone it while the collector stalled. */
    @Nullable
    Long stillInForceBytes() {
        Long lastBytes = inForceBytes;
        try {
            return lastBytes != null && ours.contains(Files.readString(file).strip()) ? lastBytes : null;
        } catch (IOException e) {
            return lastBytes;
        }
    }

    Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** Reads the file. Nothing when the cgroup is gone. */
    Optional<String> readBack() throws IOException {
        boolean settled = !writing;
        Optional<String> current =
                Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
        boolean isOurs = earlier != null && current.filter(ours::contains).isPresent();
        inForceBytes = isOurs ? bytes(current.orElseThrow()) : null;
        if (!isOurs && settled) {
            earlier = null;
        }
        return current;
    }

    /** Moves the file towards that value, or with null, back to what it was. */
    void keep(@Nullable Long wantedBytes, long toleranceBytes, Note note, Executor writers) throws IOException {
        if (wantedBytes == null && earlier == null) {
            return;
        }
        boolean busy = writing;
        String current = readBack().orElse(null);
        if (current == null || busy) {
            return;
        }
        String original = requireNonNullElse(earlier, current);
        if (wantedBytes == null || wantedBytes >= bytes(original)) {
            if (earlier != null) {
                write(original, writers);
            }
            return;
        }
        if (earlier != null && Math.abs(bytes(current) - wantedBytes) <= toleranceBytes) {
            return;
        }
        ours = earlier == null ? List.of(wantedBytes.toString()) : List.of(wantedBytes.toString(), current);
        earlier = original;
        note.save();
        write(wantedBytes.toString(), writers);
    }

    private void write(String value, Executor writers) {
        writing = true;
        writers.execute(() -> {
            try {
                Files.writeString(
                        file,
                        value + "\n",
                        StandardOpenOption.WRITE,
                        StandardOpenOption.TRUNCATE_EXISTING,
                        LinkOption.NOFOLLOW_LINKS);
                failure = null;
                inForceBytes =
                        ours.contains(value) && Files.readString(file).strip().equals(value) ? bytes(value) : null;
            } catch (IOException e) {
                failure = Files.exists(file) ? "cannot write " + file + ": " + Failures.describe(e) : null;
            } finally {
                writing = false;
            }
        });
    }

    /** Puts the earlier value back now, without waiting for a write that is still reclaiming. */
    void restore() throws IOException {
        String original = earlier;
        if (original != null && readBack().filter(ours::contains).isPresent()) {
            write(original, Runnable::run);
        }
        readBack();
    }

    static long bytes(String value) {
        return value.equals("max") ? Long.MAX_VALUE : Long.parseLong(value);
    }
}
