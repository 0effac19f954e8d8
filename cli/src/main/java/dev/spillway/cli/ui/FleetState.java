package dev.spillway.cli.ui;

import dev.spillway.cli.audit.AuditRow;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.policy.Guards;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.PolicyTimeline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that the views show, apart from charts. Threads that share one hold its lock. */
final class FleetState {
    /** Twice the largest cluster that Kubernetes supports. It bounds what forged names can take. */
    static final int MAX_NODES = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(FleetState.class);

    private final Map<String, NodeNow> nodes = new HashMap<>();
    private final IncidentLog incidents;
    private PolicySet policies = PolicyFiles.load("default");
    private String policyHash = "";
    private @Nullable Boolean evicts;
    private long firstSampleMillis = Long.MAX_VALUE;
    private long newestMillis;

    FleetState(Predicate<AuditRow> selected) {
        incidents = new IncidentLog(selected);
    }

    /** Reads the span's decisions and outcomes, and the policy that was in force at its start. */
    void readAudit(History history, Span span) {
        history.decisions(span.widened(Engine.EPISODE_MEMORY, Duration.ZERO), record -> {
            if (record.value().kind() == Kind.POLICY || span.has(record.value())) {
                addDecision(record.value());
            }
        });
        history.outcomes(span.widened(Duration.ZERO, History.OUTCOME_LAG), this::addOutcome);
    }

    /** Returns the sample with its pod section whole. */
    Logged<Sample> addSample(Logged<Sample> sample) {
        firstSampleMillis = Math.min(firstSampleMillis, sample.timeMillis());
        newestMillis = Math.max(newestMillis, sample.timeMillis());
        return admit(sample.value().node()).add(sample, policies);
    }

    void heardOf(String node, long timeMillis) {
        admit(node).heardAt(timeMillis);
    }

    private NodeNow admit(String node) {
        return nodes.size() >= MAX_NODES && !nodes.containsKey(node)
                ? new NodeNow(node)
                : nodes.computeIfAbsent(node, NodeNow::new);
    }

    void addDecision(Decision decision) {
        newestMillis = Math.max(newestMillis, decision.origin().timeMillis());
        if (decision.kind() != Kind.POLICY) {
            incidents.addDecision(decision);
        } else if (!policyHash.equals(decision.origin().policyHash())) {
            policyHash = decision.origin().policyHash();
            try {
                policies = PolicyTimeline.policyOf(decision);
            } catch (BadInputException e) {
                LOG.warn("Kept the earlier policy, since the recorded one cannot be read: {}", e.getMessage());
            }
        }
    }

    void addOutcome(Logged<Outcome> outcome) {
        incidents.addOutcome(outcome);
        Outcome value = outcome.value();
        // A dry run of a pod that the policy leaves out says nothing of the actuator.
        Guards.Enforcement scope = policies.base().enforcement();
        boolean coversAll = policies.pools().isEmpty()
                && scope.enabled()
                && scope.namespaces() == null
                && scope.nodeSelector() == null;
        if (value.order() == null && !value.result().isFate() && (!value.dryRun() || coversAll)) {
            evicts = !value.dryRun();
        }
    }

    void forgetNodesSilentSince(long timeMillis) {
        nodes.values().removeIf(node -> node.lastMillis() < timeMillis);
    }

    Collection<NodeNow> nodes() {
        return nodes.values();
    }

    Optional<NodeNow> node(String name) {
        return Optional.ofNullable(nodes.get(name));
    }

    IncidentLog incidents() {
        return incidents;
    }

    PolicySet policies() {
        return policies;
    }

    /** Whether the actuator really evicts, as its latest outcome of an eviction shows; null before there was one. */
    @Nullable
    Boolean evicts() {
        return evicts;
    }

    long newestMillis() {
        return newestMillis;
    }

    long watchedSeconds() {
        return Math.max(0, newestMillis - Math.min(newestMillis, firstSampleMillis)) / 1000;
    }
}
