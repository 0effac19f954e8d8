package dev.spillway.lab;

import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

class EmbeddedKafkaTest extends KafkaContract {
    private EmbeddedBroker own;

    @BeforeEach
    void startOwnBrokerWhereItIsToBeStopped(TestInfo test) throws IOException {
        own = test.getDisplayName().contains("Bundle")
                ? new EmbeddedBroker(Tools.scratch("own-broker"), 0, Map.of())
                : null;
    }

    @Override
    String bootstrapServers() throws IOException {
        return own != null ? own.bootstrapServers() : Fixtures.bootstrapServers();
    }

    @AfterEach
    @Override
    void stopBroker() {
        if (own != null) {
            own.close();
            own = null;
        }
    }
}
