package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/**
 * A container that is close to its own memory limit, or was killed there, as its node reports it.
 *
 * @param uid Its pod's UID.
 * @param container Its name.
 * @param limitBytes The limit that it has been granted.
 * @param heldBytes What it holds that reclaim cannot drop; after a kill, its limit.
 * @param grownBytes How much of that it has gained lately.
 * @param grownMillis In what time.
 * @param grew The kind of memory that grew most; null where the node cannot tell.
 * @param onCourse True when that growth is steady, and will soon take it to its limit.
 * @param killed True when it has just lost a process to the OOM killer.
 * @param nearMillis For a pod that has opted in, how long ago it first came near this limit; null while it is not near.
 * @param fencedMillis For a pod that has opted in, how long it has been at its fence, or where that would stand; null while it is not there.
 */
public record LimitReport(
        String uid,
        String container,
        long limitBytes,
        long heldBytes,
        long grownBytes,
        long grownMillis,
        @Nullable MemoryKind grew,
        boolean onCourse,
        boolean killed,
        @Nullable Long nearMillis,
        @Nullable Long fencedMillis) {

    public double bytesPerSecond() {
        return 1e3 * (double) grownBytes / (double) Math.max(1, grownMillis);
    }

    /** Such as "its tmpfs files or shared memory grew by 200 MiB in 80 s, or 2.5 MiB/s". */
    public String growthText() {
        double perSecond = bytesPerSecond();
        return "its " + (grew == null ? "memory" : grew.text()) + " grew by " + Units.bytes((double) grownBytes)
                + " in " + Units.seconds((double) grownMillis / 1e3) + ", or "
                + (perSecond >= (double) Units.MIB / 10
                        ? Units.bytes(perSecond) + "/s"
                        : Units.bytes(3600 * perSecond) + " an hour");
    }
}
