package dev.spillway.collector;

import dev.spillway.collector.remedy.NodeRemedies;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.service.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** Where a node keeps the earlier values of what its remedies changed. */
public final class NotesOption {
    @Option(
            names = "--remedy-dir",
            paramLabel = "DIR",
            defaultValue = "/run/spillway",
            description =
                    "Where the values that remedies replaced are noted. It must outlive the collector's pod. Default: ${DEFAULT-VALUE}.")
    private Path folder;

    /** The folder is made if it is missing, since /run is empty after a boot. */
    public NodeRemedies open(RootOption root) {
        try {
            return new NodeRemedies(root.path(), root.cgroupRoot(), folder);
        } catch (IOException e) {
            throw new BadInputException(
                    "--remedy-dir " + folder + " must be a folder that Spillway can write to: " + Failures.describe(e),
                    e);
        }
    }

    /** A misspelt folder must not look like a node with nothing to release. */
    public NodeRemedies openExisting(RootOption root) {
        if (!Files.isDirectory(folder)) {
            throw new BadInputException("--remedy-dir " + folder + " must be a folder that Spillway can write to");
        }
        return open(root);
    }
}
