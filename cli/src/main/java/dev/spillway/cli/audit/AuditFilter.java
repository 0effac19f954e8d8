package dev.spillway.cli.audit;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The flags that narrow an audit. Different flags must all match; one flag's values are alternatives. */
public final class AuditFilter {
    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            split = ",",
            description = "Only pods in these namespaces.")
    private Set<String> namespaces = new HashSet<>();

    @Option(names = "--pod", paramLabel = "[NAMESPACE/]NAME", split = ",", description = "Only these pods.")
    private Set<String> pods = new HashSet<>();

    @Option(names = "--workload", paramLabel = "[KIND/]NAME", split = ",", description = "Only these workloads' pods.")
    private Set<String> workloads = new HashSet<>();

    @Option(names = "--rule", paramLabel = "RULE", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
    private Set<Rule> rules = new HashSet<>();

    @Option(
            names = "--kind",
            paramLabel = "KIND",
            split = ",",
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all but POLICY.")
    private Set<Kind> kinds = new HashSet<>();

    @Option(
            names = "--result",
            paramLabel = "RESULT",
            split = ",",
            description = "Only decisions with such an outcome, as in EVICTED or BLOCKED_BY_PDB.")
    private Set<Result> results = new HashSet<>();

    public boolean matches(AuditRow row) {
        Decision decision = row.decision();
        boolean anyPod = namespaces.isEmpty() && pods.isEmpty() && workloads.isEmpty();
        return (kinds.isEmpty()
                        ? decision.kind() != Kind.POLICY || rules.contains(Rule.POLICY)
                        : kinds.contains(decision.kind()))
                && (rules.isEmpty() || rules.contains(decision.rule()))
                && (anyPod || Stream.concat(row.pods(), row.causes()).anyMatch(this::matches))
                && (results.isEmpty()
                        || row.outcomes().stream()
                                .map(Logged::value)
                                .anyMatch(outcome -> results.contains(outcome.result())
                                        && (outcome.pod() == null || matches(outcome.pod()))));
    }

    private boolean matches(PodRef pod) {
        return (namespaces.isEmpty() || namespaces.contains(pod.namespace()))
                && (pods.isEmpty() || pods.contains(pod.name()) || pods.contains(pod.path()))
                && (workloads.isEmpty()
                        || workloads.stream()
                                .anyMatch(name -> pod.workload().equalsIgnoreCase(name)
                                        || pod.workload().endsWith("/" + name)));
    }
}
