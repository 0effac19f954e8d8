package dev.spillway.lab.live;

import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus on loopback, which scrapes the actuator and evaluates the chart's alerts. */
final class Alerts implements AutoCloseable {
    private final int port = EmbeddedBroker.freePort(0);
    private final Child prometheus;

    Alerts(LiveRig rig) throws IOException {
        Path config = Files.writeString(rig.folder().resolve("prometheus.yaml"), """
                global: {scrape_interval: 5s, evaluation_interval: 5s}
                rule_files: [%s]
                scrape_configs: [{job_name: actuator, static_configs: [{targets: ["127.0.0.1:%d"]}]}]
                """.formatted(
                        Tools.ROOT.resolve("k8s/chart/files/alerts.yaml"),
                        rig.actuator().port()));
        prometheus = new Child(
                rig.folder().resolve("prometheus.log"),
                Map.of(),
                List.of(
                        Tools.program("prometheus"),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + rig.folder().resolve("prometheus"),
                        "--web.listen-address=127.0.0.1:" + port));
        Tools.await("Prometheus", () -> Tools.get(port, "/-/ready").statusCode() == 200);
    }

    /** True when that alert is firing, and began to after that time. */
    boolean firesSince(String name, Instant time) throws IOException, InterruptedException {
        return JsonMapper.shared()
                .readTree(Tools.get(port, "/api/v1/alerts").body())
                .at("/data/alerts")
                .valueStream()
                .anyMatch(alert -> alert.at("/labels/alertname").asString().equals(name)
                        && alert.path("state").asString().equals("firing")
                        && OffsetDateTime.parse(alert.path("activeAt").asString())
                                .toInstant()
                                .isAfter(time));
    }

    @Override
    public void close() {
        prometheus.close();
    }
}
