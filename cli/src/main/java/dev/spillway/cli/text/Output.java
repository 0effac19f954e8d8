package dev.spillway.cli.text;

import dev.spillway.model.BadInputException;
import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The --output flag, and the streams of the command that has it. */
public final class Output {
    private enum Format {
        TABLE,
        JSON,
        CSV
    }

    @Option(
            names = {"-o", "--output"},
            defaultValue = "table",
            paramLabel = "FORMAT",
            description = "table (the default) or json; audit also takes csv.")
    private Format format;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    /** For commands that have no CSV. */
    public boolean isJson() {
        if (format == Format.CSV) {
            throw new BadInputException("only `spillway audit` has --output csv; use table or json");
        }
        return format == Format.JSON;
    }

    public boolean isCsv() {
        return format == Format.CSV;
    }

    public PrintWriter out() {
        return spec.commandLine().getOut();
    }

    /** Prints text that may hold anything that a pod's owner or a forger wrote. */
    public void line(String text) {
        out().println(Table.printable(text));
    }

    public void json(Object value) {
        out().println(Json.of(value));
    }

    public void note(String text) {
        spec.commandLine().getErr().println(Table.printable(text));
    }
}
