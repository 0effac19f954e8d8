package dev.spillway.collector.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much of a cgroup memory.min keeps from reclaim. A cgroup gets no more than its parent has. Where cgroups are mounted with
 * {@code memory_recursiveprot}, as systemd does, what a parent's children leave unclaimed is shared among them by their use. So
 * under the kubelet's MemoryQoS, a pod whose own memory.min is 0 can have cache that the kernel will not drop.
 */
final class MemoryMin {
    private final KernelFiles files;
    private final String root;
    private final Map<String, Long> effective = new HashMap<>();
    private final Map<String, Long> claimedByChildren = new HashMap<>();
    private @Nullable Boolean recursive;

    MemoryMin(KernelFiles files, CgroupLayout layout) {
        this.files = files;
        root = layout.memoryRoot();
    }

    long effectiveBytes(String pod) {
        return files.exists(root + pod + "/memory.min") ? of(pod) : 0;
    }

    private long of(String path) {
        Long known = effective.get(path);
        long bytes = known != null ? known : workOut(path);
        effective.put(path, bytes);
        return bytes;
    }

    private long workOut(String path) {
        String parent = path.substring(0, path.lastIndexOf('/'));
        long parentBytes = parent.isEmpty() ? Long.MAX_VALUE : of(parent);
        if (parentBytes == 0) {
            return 0;
        }
        Long own = files.numberIfPresent(root + path + "/memory.min");
        long ownBytes = Math.min(parentBytes, requireNonNullElse(own, Long.MAX_VALUE));
        return parent.isEmpty() || !isRecursive() ? ownBytes : ownBytes + shareBytes(path, parent, parentBytes);
    }

    private long shareBytes(String path, String parent, long parentBytes) {
        long claimedBytes = claimedByChildren.computeIfAbsent(
                parent,
                key -> files.folders(root + key).stream()
                        .mapToLong(name -> claimedBytes(key + "/" + name))
                        .sum());
        double unprotectedBytes = (double) (number(parent, "current") - claimedBytes);
        return parentBytes <= claimedBytes || unprotectedBytes <= 0
                ? 0
                : (long) ((double) (parentBytes - claimedBytes)
                        * (double) (number(path, "current") - claimedBytes(path))
                        / unprotectedBytes);
    }

    private long claimedBytes(String path) {
        return Math.min(number(path, "min"), number(path, "current"));
    }

    private long number(String path, String file) {
        return requireNonNullElse(files.numberIfPresent(root + path + "/memory." + file), 0L);
    }

    private boolean isRecursive() {
        if (recursive == null) {
            recursive = files.exists("proc/self/mounts")
                    && requireNonNullElse(files.optional("proc/self/mounts"), "")
                            .contains("memory_recursiveprot");
        }
        return recursive;
    }
}
