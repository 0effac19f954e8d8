package dev.spillway.cli.history;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.BadInputException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes a file beside its target and then renames it, so that a failure never destroys an earlier file or leaves half of one. */
public final class WholeFile {
    /** Writes the content. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private WholeFile() {}

    public static void replace(Path file, Content content) throws IOException {
        Path target = file.toAbsolutePath();
        if (Files.isDirectory(target)
                || !Files.isDirectory(requireNonNull(target.getParent()))
                || (Files.exists(target) && !Files.isRegularFile(target))) {
            throw new BadInputException("cannot write " + file + ": it must be a plain file in a folder that exists");
        }
        Path partial = target.resolveSibling(
                "." + target.getFileName() + "." + ProcessHandle.current().pid() + ".partial");
        partial.toFile().deleteOnExit();
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(partial))) {
                content.writeTo(out);
            }
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
