package dev.spillway.cli.policy;

import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Limits;
import dev.spillway.cli.history.NodeLabelsOption;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.cli.replay.Replayer;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.model.BadInputException;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "test", description = "Check a policy against saved incidents. Exit 1 if a verdict is not met.")
final class PolicyTestCommand implements Callable<Integer> {
    record Line(String name, boolean met, String expected, String found) {}

    @Parameters(paramLabel = "NAME|FILE", description = "The policy.")
    private String policy;

    @Option(
            names = "--expect",
            required = true,
            paramLabel = "VERDICTS.json",
            description = "Verdicts by name. Each name is a trace or a bundle beside this file.")
    private Path expect;

    @Mixin
    private NodeLabelsOption nodeLabels;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        boolean json = output.isJson();
        PolicySet policies = PolicyFiles.load(policy);
        Map<String, List<Verdict>> verdicts = VerdictFiles.read(expect);
        verdicts.keySet().forEach(name -> VerdictFiles.incident(expect, name));
        List<Line> lines = new ArrayList<>();
        for (Map.Entry<String, List<Verdict>> incident : verdicts.entrySet()) {
            List<Verdict.Timed> decisions =
                    replay(VerdictFiles.incident(expect, incident.getKey()), policies, incident.getValue());
            for (Verdict verdict : incident.getValue()) {
                Verdict.Check check = verdict.check(decisions);
                lines.add(new Line(incident.getKey(), check.met(), verdict.text(), check.found()));
            }
            if (verdicts.size() > 1) {
                output.note("replayed " + incident.getKey());
            }
        }
        if (json) {
            lines.forEach(output::json);
        } else {
            Table table = new Table("RESULT", "INCIDENT", "EXPECTED", "FOUND");
            lines.forEach(line -> table.add(line.met() ? "ok" : "FAILED", line.name(), line.expected(), line.found()));
            table.print(output.out());
        }
        output.note(lines.stream().filter(Line::met).count() + " of " + lines.size()
                + " verdicts are met. Budgets, enforcement and the actuator's other guards are not replayed.");
        return lines.stream().allMatch(Line::met) ? 0 : 1;
    }

    /** With no samples to judge, a verdict of no victim could not fail. */
    private List<Verdict.Timed> replay(Path input, PolicySet policies, List<Verdict> verdicts) throws IOException {
        List<Verdict.Timed> decisions = new ArrayList<>();
        Set<String> nodes = new HashSet<>();
        try (History history = nodeLabels.open(input, policies)) {
            new Replayer(history, history.span(), policies, !(history instanceof TraceHistory))
                    .run(policies, (sample, elapsedMillis, step) -> {
                        nodes.add(sample.value().node());
                        step.decisions()
                                .forEach(decision -> decisions.add(new Verdict.Timed(decision, elapsedMillis / 1e3)));
                        Limits.requireFew(decisions.size(), Limits.MAX_HELD_DECISIONS);
                    });
        }
        for (Verdict verdict : verdicts) {
            if (verdict.node() == null ? nodes.isEmpty() : !nodes.contains(verdict.node())) {
                throw new BadInputException(
                        input + " has no samples" + (verdict.node() == null ? "" : " of the node " + verdict.node()));
            }
        }
        return decisions;
    }
}
