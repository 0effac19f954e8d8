package dev.spillway.collector.kernel;

import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Support;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds out whether a node's kernel and mounts allow each remedy. */
public final class RemedyProbe {
    private static final String RELEASE = "proc/sys/kernel/osrelease";
    private static final Pattern VERSION = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})");

    /** Before 5.9, memory.high could stall a pod without reclaiming. */
    private static final int HOLD_SINCE = 5_009;

    /** Before 5.15, cgroup v2 left a pod's pages where they were. */
    private static final int MOVE_SINCE = 5_015;

    private RemedyProbe() {}

    /** By the cgroup version, and the kernel's where the files give it. A recording is judged so. */
    public static RemedySupport ofKernel(KernelFiles files, CgroupLayout layout) {
        if (!layout.v2()) {
            return new RemedySupport(Support.CGROUP_V1, Support.CGROUP_V1);
        }
        Matcher release = VERSION.matcher(files.exists(RELEASE) ? String.valueOf(files.optional(RELEASE)) : "");
        int version = release.lookingAt()
                ? 1000 * Integer.parseInt(release.group(1)) + Integer.parseInt(release.group(2))
                : Integer.MAX_VALUE;
        return new RemedySupport(
                version < HOLD_SINCE ? Support.OLD_KERNEL : Support.ASSUMED,
                version < MOVE_SINCE ? Support.OLD_KERNEL : Support.ASSUMED);
    }

    /** Also by whether this process may write the two files. */
    public static RemedySupport ofNode(KernelFiles files, CgroupLayout layout) {
        RemedySupport kernel = ofKernel(files, layout);
        Function<RemedyKind, Support> support = kind -> {
            if (!kernel.of(kind).allows()) {
                return kernel.of(kind);
            }
            return layout.kubepods().stream()
                            .limit(1)
                            .anyMatch(path -> files.isWritable(layout.memoryRoot() + path + "/"
                                    + (kind == RemedyKind.HOLD ? "memory.high" : "cpuset.mems")))
                    ? Support.READY
                    : Support.NOT_WRITABLE;
        };
        return new RemedySupport(support.apply(RemedyKind.HOLD), support.apply(RemedyKind.MOVE));
    }
}
