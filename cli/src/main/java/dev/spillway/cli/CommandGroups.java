package dev.spillway.cli;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;

/** Lists the commands in --help by the job that they do. One that no group names comes last. */
final class CommandGroups implements CommandLine.IModelTransformer {
    private static final List<Map.Entry<String, List<String>>> GROUPS = List.of(
            Map.entry("Try it", List.of("demo", "sample", "standalone")),
            Map.entry("See what is happening", List.of("ui", "status", "doctor")),
            Map.entry("Find out what happened", List.of("explain", "audit", "report", "export", "record")),
            Map.entry("Stop it, and start it again", List.of("pause", "resume", "release")),
            Map.entry("Tune requests and the policy", List.of("advise", "policy", "replay", "fit")),
            Map.entry("Run the services", List.of("topics", "collector", "ranker", "actuator", "clean-up")));

    private static final int NAME_COLUMNS = 14;

    @Override
    public CommandLine.Model.CommandSpec transform(CommandLine.Model.CommandSpec spec) {
        if (spec.parent() == null) {
            spec.usageMessage()
                    .sectionMap()
                    .put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
            spec.usageMessage()
                    .sectionMap()
                    .put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST, CommandGroups::render);
        }
        return spec;
    }

    private static String render(CommandLine.Help help) {
        Map<String, CommandLine.Help> rest = new LinkedHashMap<>(help.subcommands());
        StringBuilder text = new StringBuilder();
        GROUPS.forEach(group -> text.append(table(help, group.getKey(), group.getValue(), rest)));
        return text.append(table(help, "Other", List.copyOf(rest.keySet()), rest))
                .toString();
    }

    private static String table(
            CommandLine.Help help, String heading, List<String> names, Map<String, CommandLine.Help> rest) {
        CommandLine.Help.TextTable table = CommandLine.Help.TextTable.forColumns(
                help.colorScheme(),
                new CommandLine.Help.Column(NAME_COLUMNS, 2, CommandLine.Help.Column.Overflow.SPAN),
                new CommandLine.Help.Column(
                        help.commandSpec().usageMessage().width() - NAME_COLUMNS,
                        0,
                        CommandLine.Help.Column.Overflow.WRAP));
        for (String name : names) {
            CommandLine.Help command = rest.remove(name);
            if (command != null) {
                CommandLine.Model.UsageMessageSpec usage = command.commandSpec().usageMessage();
                table.addRowValues(name, (usage.header().length > 0 ? usage.header() : usage.description())[0]);
            }
        }
        return System.lineSeparator() + heading + ":" + System.lineSeparator() + table;
    }
}
