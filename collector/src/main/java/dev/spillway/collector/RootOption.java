package dev.spillway.collector;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where the kernel's files are, for every command that reads them. */
public final class RootOption {
    @Option(
            names = "--root",
            paramLabel = "DIR",
            defaultValue = "/",
            description = "The folder that holds proc/ and sys/. Default: ${DEFAULT-VALUE}")
    private Path path;

    public Path path() {
        return path;
    }
}
