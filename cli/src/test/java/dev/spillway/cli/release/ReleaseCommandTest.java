package dev.spillway.cli.release;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.StubApiServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleaseCommandTest {
    @AutoClose
    private StubApiServer api;

    @TempDir
    Path folder;

    @BeforeEach
    void startApiServer() throws IOException {
        api = new StubApiServer();
    }

    @Test
    void releaseNeedsOneSubjectThatIsAName() {
        assertRefused(api.spillway("release"), "give one of");
        assertRefused(api.spillway("release", "apps/web", "--all"), "give one of");
        assertRefused(api.spillway("release", "web"), "is not NAMESPACE/POD");
        assertRefused(api.spillway("release", "--node=../secrets"), "is not a node's name");
        assertThat(api.received()).isEmpty();
    }

    @Test
    void releaseRefusesAPodThatDoesNotExist() {
        assertRefused(api.spillway("release", "apps/web"), "there is no pod apps/web");
    }

    @Test
    void releaseFailsWhenItMayNotReadTheReleases() {
        api.forbid("GET /api/v1/namespaces/spillway/configmaps/spillway-released");

        assertFailed(api.spillway("release", "--node=n"), "forbidden by the stub");
    }

    @Test
    void releaseHereNamesAMissingFolderAndDamagedNotes() throws IOException {
        assertRefused(
                api.spillway("release", "--here", "--root", folder, "--remedy-dir", folder.resolve("absent")),
                "absent must be a folder");
        Files.writeString(folder.resolve("move.json"), "{");
        assertRefused(
                api.spillway("release", "--here", "--root", folder, "--remedy-dir", folder),
                "move.json, which lists the moves in force");
    }
}
