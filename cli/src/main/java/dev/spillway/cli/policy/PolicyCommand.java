package dev.spillway.cli.policy;

import dev.spillway.cli.text.Table;
import dev.spillway.model.BadInputException;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "policy", description = "Show, check or test a policy.", subcommands = PolicyTestCommand.class)
public final class PolicyCommand {
    @Spec
    private CommandSpec spec;

    @Command(name = "show", description = "Print the effective policy, with every key.")
    void show(
            @Parameters(
                            paramLabel = "NAME|FILE",
                            defaultValue = "default",
                            arity = "0..1",
                            description = "default, gentle, katalyst, or a file.")
                    String policy,
            @Option(names = "--pool", paramLabel = "NAME", description = "Only what applies in this pool.") @Nullable
                    String pool,
            @Option(
                            names = "--node-labels",
                            paramLabel = "LABEL=VALUE",
                            split = ",",
                            description = "Only what applies on a node with these labels.")
                    @Nullable
                    Map<String, String> labels) {
        PolicySet policies = PolicyFiles.load(policy);
        if (pool != null && labels != null) {
            throw new BadInputException("give --pool or --node-labels, not both");
        }
        String text = policies.text();
        if (pool != null || labels != null) {
            PolicySet.Pool chosen = labels != null
                    ? policies.poolOf(labels)
                    : policies.pools().stream()
                            .filter(each -> each.name().equals(pool))
                            .findFirst()
                            .orElseThrow(() -> new BadInputException(policy + " has no pool " + pool + "; it has "
                                    + policies.pools().stream()
                                            .map(PolicySet.Pool::name)
                                            .toList()));
            text = "# " + (chosen == null ? "In no pool" : "In the pool " + Table.printable(chosen.name())) + "\n"
                    + PolicyFiles.textOf(policies, chosen);
        }
        spec.commandLine().getOut().println(text.stripTrailing());
    }

    @Command(
            name = "check",
            description = "Validate a policy file. Exit 2, with the line and key of each error, if it is wrong.")
    int check(
            @Parameters(paramLabel = "FILE") String file,
            @Option(names = "--strict", description = "Exit 1 if there is a warning.") boolean strict) {
        PolicyFiles.Checked checked = PolicyFiles.check(file);
        checked.warnings()
                .forEach(warning -> spec.commandLine().getErr().println("warning: " + Table.printable(warning)));
        spec.commandLine()
                .getOut()
                .println("valid: policy " + checked.policies().hash() + ", "
                        + checked.policies().pools().size() + " node pools");
        return strict && !checked.warnings().isEmpty() ? 1 : 0;
    }
}
