package dev.spillway.lab.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The first release, built from this checkout's history, for baselines. */
public final class Released {
    public static final String COMMIT = "f88a778";

    private Released() {}

    /** Its packaged checkout. It is built once. */
    public static Path checkout() throws IOException, InterruptedException {
        Path folder = Files.createDirectories(Tools.HOME.resolve("released-" + COMMIT));
        if (!Files.exists(folder.resolve("cli/target/launcher.stamp"))) {
            Child.run(
                    Map.of(),
                    "bash",
                    "-o",
                    "pipefail",
                    "-ec",
                    "git -C \"$1\" archive \"$2\" | tar -x -C \"$3\"; \"$3/spillway\" --version",
                    "-",
                    Tools.ROOT.toString(),
                    COMMIT,
                    folder.toString());
        }
        return folder;
    }
}
