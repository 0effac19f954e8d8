package dev.spillway.cli.doctor;

import java.util.Collection;
import java.util.stream.Collectors;

/** One line of the doctor's report, and how to mend what it found. */
record Check(Area area, Grade grade, String finding, String mend) {
    enum Area {
        PAUSE,
        KERNEL,
        KAFKA,
        REGISTRY,
        RBAC,
        PLATFORM
    }

    enum Grade {
        OK,
        WARN,
        FAIL
    }

    private static final int MAX_NAMED_NODES = 5;

    /** The first few of those nodes. */
    static String named(Collection<String> nodes) {
        return nodes.stream().limit(MAX_NAMED_NODES).collect(Collectors.joining(", "));
    }
}
