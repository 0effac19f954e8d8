package dev.spillway.model;

/** The rule behind a decision. */
public enum Rule {
    RUNNING_OUT(Trait.FORECAST),
    THRASHING,
    LAST_RESORT(Trait.LAST_RESORT),
    SLOW_LEAK,
    NUMA_WATERMARK,
    SYSTEM_WATERMARK,
    KSWAPD_STEAL,
    RSS_OVERUSE,
    RECLAIMED_OVERCOMMIT,
    OOM_KILL,
    OOM_KILL_AT_LIMIT,
    POLICY,
    /** A later release wrote a rule that this one does not know. */
    UNKNOWN;

    private enum Trait {
        NONE,
        LAST_RESORT,
        FORECAST
    }

    private final Trait trait;

    Rule() {
        this(Trait.NONE);
    }

    Rule(Trait trait) {
        this.trait = trait;
    }

    /** The harm has begun: grace periods are cut, and the decision need not wait for an earlier one's back-off. */
    public boolean isLastResort() {
        return trait == Trait.LAST_RESORT;
    }

    /** The harm is still to come. Its decisions' grace cap is the time that was left at their sample, so it shrinks while they wait. */
    public boolean isForecast() {
        return trait == Trait.FORECAST;
    }
}
