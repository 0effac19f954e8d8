package dev.spillway.lab.rig;

import dev.spillway.cli.demo.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Alertmanager on loopback, which notifies nobody. */
public final class Alertmanager implements AutoCloseable {
    private final int port = Ports.free();
    private final Child server;

    public Alertmanager(Path folder) throws IOException {
        Path config = Files.writeString(
                folder.resolve("alertmanager.yaml"), "{route: {receiver: nobody}, receivers: [{name: nobody}]}");
        server = new Child(
                folder.resolve("alertmanager.log"),
                Map.of(),
                List.of(
                        Tools.program("prometheus-alertmanager"),
                        "--config.file=" + config,
                        "--storage.path=" + folder.resolve("alertmanager"),
                        "--cluster.listen-address=",
                        "--web.listen-address=127.0.0.1:" + port));
        Tools.await("Alertmanager", () -> Tools.get(port, "/-/ready").statusCode() == 200);
    }

    public int port() {
        return port;
    }

    /** The labels of each alert that has arrived. */
    public List<JsonNode> labels() throws IOException, InterruptedException {
        return JsonMapper.shared()
                .readTree(Tools.get(port, "/api/v2/alerts").body())
                .valueStream()
                .map(alert -> alert.path("labels"))
                .toList();
    }

    @Override
    public void close() {
        server.close();
    }
}
