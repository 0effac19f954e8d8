package dev.spillway.ranker.partition;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.Candidate;
import dev.spillway.model.Cause;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodRef;
import dev.spillway.platform.service.Telemetry;
import io.micrometer.core.instrument.Counter;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Counts the decisions that this replica writes. */
final class DecisionCounters {
    /** Tenants choose namespaces, so those past this many share one label. */
    static final int MAX_NAMESPACES = 200;

    private final Telemetry telemetry;
    private final Map<Kind, Counter> byKind = new EnumMap<>(Kind.class);
    private final Set<String> namespaces = new HashSet<>();

    DecisionCounters(Telemetry telemetry) {
        this.telemetry = telemetry;
        for (Kind kind : Kind.values()) {
            byKind.put(
                    kind,
                    telemetry.counter(
                            "ranker.decisions", "Records written to the decisions topic.", "kind", kind.name()));
        }
    }

    synchronized void count(Decision decision) {
        requireNonNull(byKind.get(decision.kind())).increment();
        if (decision.kind() != Kind.POLICY) {
            telemetry
                    .counter(
                            "ranker.findings",
                            "Decisions, by the namespace of the first pod that they name.",
                            "kind",
                            decision.kind().name(),
                            "rule",
                            decision.rule().name(),
                            "pod_namespace",
                            namespaceOf(decision))
                    .increment();
        }
    }

    /** Neither "(none)" nor "(other)" can be a namespace. */
    private String namespaceOf(Decision decision) {
        String namespace = Stream.of(
                        decision.candidates().stream().map(Candidate::pod),
                        decision.causes().stream().map(Cause::pod),
                        decision.oomKilled().stream())
                .flatMap(pods -> pods)
                .map(PodRef::namespace)
                .findFirst()
                .orElse("(none)");
        if (namespaces.size() < MAX_NAMESPACES && namespace.matches("[-a-z0-9]{1,63}")) {
            namespaces.add(namespace);
        }
        return namespaces.contains(namespace) || namespace.equals("(none)") ? namespace : "(other)";
    }
}
