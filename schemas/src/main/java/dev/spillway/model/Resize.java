package dev.spillway.model;

/**
 * One step up in a container's memory limit.
 *
 * @param container Its name.
 * @param fromBytes The limit that it has.
 * @param toBytes The limit that it is to have.
 */
public record Resize(String container, long fromBytes, long toBytes) {
    /** Such as "the limit of the container main from 256 MiB to 320 MiB". */
    public String text() {
        return "the limit of the container " + container + " from " + Units.bytes((double) fromBytes) + " to "
                + Units.bytes((double) toBytes);
    }
}
