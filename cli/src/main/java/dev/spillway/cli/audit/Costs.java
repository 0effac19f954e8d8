package dev.spillway.cli.audit;

/**
 * What Spillway really did to pods. A dry run costs nothing.
 *
 * @param heldSeconds summed over pods, from reaching a fence until the release was reported, or else until the latest decision
 */
public record Costs(long heldSeconds, long evictions, long wallKills) {
    public static final Costs NONE = new Costs(0, 0, 0);

    public Costs plus(Costs other) {
        return new Costs(heldSeconds + other.heldSeconds, evictions + other.evictions, wallKills + other.wallKills);
    }
}
