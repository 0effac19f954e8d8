package dev.spillway.cli.ui;

import dev.spillway.fences.Fence;
import dev.spillway.fences.Fences;
import dev.spillway.fences.Room;
import java.util.Collection;
import java.util.List;

/**
 * One scope's memory, in parts that add up to its size.
 *
 * @param owedBytes what pods hold within their requests
 * @param systemBytes what is neither a pod's nor headroom: the kernel, the host's programs and the watermarks
 * @param cacheBytes headroom that is not lent, since pods keep it as hot cache or usually swing into it
 */
record ScopeBar(
        String name,
        long sizeBytes,
        long systemBytes,
        long owedBytes,
        long borrowedBytes,
        long cacheBytes,
        long roomBytes,
        long reserveBytes) {

    /** One for each NUMA node, and one for the pods' limit. */
    static List<ScopeBar> of(Fences fences) {
        return fences.rooms().stream()
                .filter(room -> room.id().podsLimit()
                        || (room.isNuma() && room.numaNodes().size() == 1))
                .map(room -> of(room, fences.byUid().values()))
                .toList();
    }

    private static ScopeBar of(Room room, Collection<Fence> fences) {
        long heldBytes = 0;
        long borrowedBytes = 0;
        for (Fence fence : fences) {
            long hereBytes = room.heldBytes(fence.pod());
            long footprintBytes = fence.pod().footprintBytes();
            long overBytes = Math.max(0, footprintBytes - Fence.owedBytes(fence.pod()));
            heldBytes += hereBytes;
            borrowedBytes += (long) ((double) hereBytes * (double) overBytes / (double) Math.max(1, footprintBytes));
        }
        long headroomBytes = Math.max(0, room.headroomBytes());
        long reserveBytes = Math.min(headroomBytes, room.reserveBytes());
        long roomBytes = Math.max(0, Math.min(room.bytes(), headroomBytes - reserveBytes));
        return new ScopeBar(
                room.id().label(),
                room.sizeBytes(),
                Math.max(0, room.sizeBytes() - headroomBytes - heldBytes),
                heldBytes - borrowedBytes,
                borrowedBytes,
                headroomBytes - reserveBytes - roomBytes,
                roomBytes,
                reserveBytes);
    }

    long headroomBytes() {
        return cacheBytes + roomBytes + reserveBytes;
    }

    double roomShare() {
        return (double) roomBytes / (double) Math.max(1, sizeBytes);
    }
}
