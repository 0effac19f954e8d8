package dev.spillway.collector.kernel;

import dev.spillway.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The kernel's files under one root. Every file that could not be read is counted. */
public final class KernelFiles {
    /** Far above zoneinfo on a machine with thousands of CPUs. */
    private static final int MAX_FILE_BYTES = 8 << 20;

    private final Path root;
    private final BiConsumer<String, String> onRead;
    private final SortedMap<String, Integer> unreadable = new TreeMap<>();

    public KernelFiles(Path root) {
        this(root, (path, text) -> {});
    }

    /** {@code onRead} gets the path and text of each file read. */
    public KernelFiles(Path root, BiConsumer<String, String> onRead) {
        this.root = root;
        this.onRead = onRead;
    }

    /** The file's text, or null if it is missing, vanishes or cannot be read. */
    @Nullable
    String optional(String path) {
        try (InputStream in = Files.newInputStream(root.resolve(path))) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
            if (bytes.length == MAX_FILE_BYTES) {
                throw new BadInputException(root.resolve(path) + " is past the limit of 8 MiB for a kernel file");
            }
            String text = new String(bytes, StandardCharsets.ISO_8859_1);
            onRead.accept(path, text);
            return text;
        } catch (IOException e) {
            unreadable.merge(
                    path.startsWith("proc/") ? path : path.substring(path.lastIndexOf('/') + 1), 1, Integer::sum);
            return null;
        }
    }

    String required(String path) {
        String text = optional(path);
        if (text == null) {
            throw problem(path, "cannot be read");
        }
        return text;
    }

    /** An error that names the file and the mount to check. */
    public BadInputException problem(String path, String what) {
        String mount = path.startsWith("proc/") ? "proc" : path.startsWith("sys/fs/cgroup") ? "sys/fs/cgroup" : "sys";
        return new BadInputException(root.resolve(path) + " " + what + "; check that the host's /" + mount
                + " is mounted at " + root.resolve(mount));
    }

    /** Null for "max", or a file that cannot be read. */
    @Nullable
    Long number(String path) {
        return KeyValues.number(optional(path), 1);
    }

    /** For a file that many kernels or runtimes do not have, so that its absence is not counted. */
    @Nullable
    Long numberIfPresent(String path) {
        return exists(path) ? number(path) : null;
    }

    /** The folders in a folder, sorted. Links are not followed. */
    List<String> folders(String path) {
        return list(path, name -> Files.isDirectory(root.resolve(path).resolve(name), LinkOption.NOFOLLOW_LINKS));
    }

    Path resolve(String path) {
        return root.resolve(path).toAbsolutePath();
    }

    boolean isWritable(String path) {
        return Files.isWritable(root.resolve(path));
    }

    boolean exists(String path) {
        return Files.exists(root.resolve(path));
    }

    /** The names in a folder that pass the filter, sorted; none if the folder is missing. */
    List<String> list(String path, Predicate<String> filter) {
        String[] names = root.resolve(path).toFile().list();
        return names == null
                ? List.of()
                : Arrays.stream(names).filter(filter).sorted().toList();
    }

    /** How often each kind of file could not be read: by path under proc, else by file name. */
    public SortedMap<String, Integer> unreadable() {
        return Collections.unmodifiableSortedMap(unreadable);
    }
}
