package dev.spillway.lab.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the API server itself recorded of the actuator's requests on pods. */
public final class AuditLog {
    static final String POLICY = """
            apiVersion: audit.k8s.io/v1
            kind: Policy
            omitStages: [RequestReceived]
            rules:
              - level: Metadata
                users: ["system:serviceaccount:spillway:spillway-actuator"]
                resources: [{resources: [pods, pods/eviction]}]
            """;

    private final Path file;

    AuditLog(Path file) {
        this.file = file;
    }

    /** By pod name, when the first request with that verb arrived: "get" for a read, "create" for an eviction. */
    public Map<String, Instant> firstRequests(String verb) throws IOException {
        Map<String, Instant> first = new HashMap<>();
        for (String line : Files.readAllLines(file)) {
            JsonNode event = JsonMapper.shared().readTree(line);
            if (event.path("verb").asString().equals(verb)) {
                first.putIfAbsent(
                        event.at("/objectRef/name").asString(),
                        Instant.parse(event.path("requestReceivedTimestamp").asString()));
            }
        }
        return first;
    }
}
