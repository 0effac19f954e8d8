package dev.spillway.cli.audit;

import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.Remedy;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;

/** What an incident was worth. Harm is an OOM kill, an eviction by the kubelet, or thrashing. Only STOPPED and CONTAINED claim a gain. */
public enum Assessment {
    STOPPED("Stopped", "An evicted pod had kept pressing on its fence, or made others thrash, and no kill followed."),
    CONTAINED("Contained", "A held pod reached its wall, and the kernel killed that pod alone."),
    FORESEEN("Foreseen", "Harm came during a dry run, and enforcing would have acted first."),
    SLOWED("Slowed", "A pod was held or moved, and nobody was evicted. Nobody can know whether harm would have come."),
    UNPROVEN("Unproven", "A pod was evicted, and nothing shows whether harm would have come."),
    NEEDLESS("Needless", "Enforcing would have evicted a pod that then levelled off or exited."),
    TOO_LATE("Too late", "Spillway acted, and harm came all the same."),
    COULD_NOT_HELP("Could not help", "Harm came, and an obstacle kept Spillway from evicting the cause."),
    MISSED("Missed", "An OOM kill came with no episode before it."),
    NO_HARM("No harm", "No harm came, and no pod would have been evicted."),
    OWN_LIMIT("Own limit", "A pod was killed or evicted at its own limit, which is no shortage."),
    OPEN("Open", "It was not over when the records ended."),
    UNKNOWN("Unknown", "Someone else deleted the cause, or the record is too old to say what became of it.");

    private final String label;
    private final String meaning;

    Assessment(String label, String meaning) {
        this.label = label;
        this.meaning = meaning;
    }

    /** True for a real eviction of a pod that kept pressing on a fence in force, or whose neighbours were thrashing. */
    public static boolean showsGain(Decision decision, Outcome outcome) {
        PodRef pod = outcome.pod();
        return pod != null
                && outcome.result() == Result.EVICTED
                && !outcome.dryRun()
                && (decision.rule() == Rule.THRASHING
                        || (decision.rule() == Rule.STUCK
                                && decision.holdOf(pod.uid())
                                        .filter(Remedy::reported)
                                        .isPresent()));
    }

    public String label() {
        return label;
    }

    public String meaning() {
        return meaning;
    }
}
