package dev.spillway.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeKeyTest {
    @Test
    void aKeyOutlastsARestartInAPrivateFileAndADamagedOneIsReplaced(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("key");
        NodeKey first = NodeKey.keptIn(file);
        assertThat(NodeKey.keptIn(file).fingerprint()).isEqualTo(first.fingerprint());
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(first.fingerprint() + first).doesNotContain(Files.readString(file));

        Files.write(file, new byte[] {-1});
        NodeKey second = NodeKey.keptIn(file);
        assertThat(second.fingerprint())
                .isNotEqualTo(first.fingerprint())
                .isEqualTo(NodeKey.keptIn(file).fingerprint());
    }
}
