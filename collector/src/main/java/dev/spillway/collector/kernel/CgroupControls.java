package dev.spillway.collector.kernel;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The pods' real cgroups, as listed at one moment. A UID only picks among the folders found, so no order can name a path. */
public final class CgroupControls implements PodControls {
    private static final String EFFECTIVE_MEMS = "/cpuset.mems.effective";

    /** A container may have cgroups of its own under it, and crun puts its limits there. */
    private static final int CONTAINER_DEPTH = 2;

    private final Path root;
    private final KernelFiles files;
    private final boolean found;
    private final Map<String, String> foldersByUid = new HashMap<>();

    public CgroupControls(Path root, @Nullable String cgroupRoot) {
        this.root = root;
        files = new KernelFiles(root);
        CgroupLayout layout = CgroupLayout.find(files, cgroupRoot);
        found = layout.v2() && !layout.kubepods().isEmpty();
        if (found) {
            layout.pods(files).forEach((uid, path) -> foldersByUid.put(uid, layout.memoryRoot() + path));
        }
    }

    @Override
    public Optional<String> read(String uid) throws IOException {
        // A pod without a folder has ended, unless the mount is wrong.
        if (!found) {
            throw new IOException("there is no kubepods of cgroup v2 under " + root.resolve(CgroupLayout.MOUNT));
        }
        return foldersByUid.containsKey(uid)
                ? Optional.of(Files.readString(file(uid)).strip())
                : Optional.empty();
    }

    @Override
    public void write(String uid, String value) throws IOException {
        Files.writeString(
                file(uid),
                value + "\n",
                StandardOpenOption.WRITE,
                StandardOpenOption.TRUNCATE_EXISTING,
                LinkOption.NOFOLLOW_LINKS);
    }

    private Path file(String uid) throws IOException {
        String folder = foldersByUid.get(uid);
        if (folder == null) {
            throw new NoSuchFileException("the cgroup of pod " + uid);
        }
        return root.resolve(folder).resolve("cpuset.mems");
    }

    @Override
    public Optional<BitSet> unboundMems(String uid) {
        return Optional.ofNullable(foldersByUid.get(uid))
                .flatMap(folder -> Optional.ofNullable(IdList.parse(
                                files.optional(folder.substring(0, folder.lastIndexOf('/')) + EFFECTIVE_MEMS)))
                        .filter(all -> hasAll(folder, all, CONTAINER_DEPTH)));
    }

    /** A cgroup without the cpuset controller follows its parent. */
    private boolean hasAll(String folder, BitSet all, int depth) {
        return all.equals(IdList.parse(files.optional(folder + EFFECTIVE_MEMS)))
                && (depth == 0
                        || files.folders(folder).stream()
                                .map(name -> folder + "/" + name)
                                .filter(child -> files.exists(child + EFFECTIVE_MEMS))
                                .allMatch(child -> hasAll(child, all, depth - 1)));
    }
}
