package dev.spillway.lab;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

class ContainerKafkaTest extends KafkaContract {
    private KafkaContainer container;

    @BeforeEach
    void startContainer() {
        assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "Docker is not available");
        container = new KafkaContainer("apache/kafka:4.1.0");
        container.start();
    }

    @Override
    String bootstrapServers() {
        return container.getBootstrapServers();
    }

    @AfterEach
    @Override
    void stopBroker() {
        if (container != null) {
            container.stop();
        }
    }
}
