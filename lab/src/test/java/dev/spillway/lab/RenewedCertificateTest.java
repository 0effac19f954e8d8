package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.Authority;
import dev.spillway.platform.kafka.RenewingSslEngines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.cert.X509Certificate;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RenewedCertificateTest {
    @TempDir
    Path folder;

    private static String subject(RenewingSslEngines engines) throws Exception {
        engines.createClientSslEngine("broker", 9093, "https");
        return ((X509Certificate) engines.keystore().getCertificate("kafka"))
                .getSubjectX500Principal()
                .getName();
    }

    @Test
    void theNextConnectionUsesAChangedCertificateAndAHalfWrittenOneIsPassedOver() throws Exception {
        Authority authority = new Authority(folder.resolve("ca"));
        Path store = Files.writeString(folder.resolve("client.pem"), authority.issue("first"));
        try (RenewingSslEngines engines = new RenewingSslEngines()) {
            engines.configure(new AbstractConfig(
                            new ConfigDef().withClientSslSupport(),
                            Map.of("ssl.keystore.type", "PEM", "ssl.keystore.location", store.toString()),
                            false)
                    .values());

            Files.setLastModifiedTime(Files.writeString(store, "-----BEGIN"), FileTime.fromMillis(1_000));
            assertThat(subject(engines)).isEqualTo("CN=first");

            Files.setLastModifiedTime(Files.writeString(store, authority.issue("second")), FileTime.fromMillis(2_000));
            assertThat(subject(engines)).isEqualTo("CN=second");
        }
    }
}
