package dev.spillway.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.WholeFile;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus on loopback, which evaluates the chart's alerts. */
public final class Prometheus implements AutoCloseable {
    private final int port = Ports.free();
    private final Path targets;
    private final Child server;

    /** The targets are loopback ports, by service. */
    public Prometheus(Path folder, Map<String, Integer> ports) throws IOException {
        this(folder, ports, List.of());
    }

    /** It also sends its alerts to the Alertmanagers on those loopback ports. */
    public Prometheus(Path folder, Map<String, Integer> ports, List<Integer> alertmanagers) throws IOException {
        targets = folder.resolve("prometheus-targets.json");
        scrape(ports);
        Path config = Files.writeString(folder.resolve("prometheus.yaml"), """
                global: {scrape_interval: 5s, evaluation_interval: 5s}
                rule_files: [%s]
                alerting: {alertmanagers: [{static_configs: [{targets: %s}]}]}
                scrape_configs: [{job_name: spillway, file_sd_configs: [{files: [%s], refresh_interval: 5s}]}]
                """.formatted(
                Tools.ROOT.resolve("k8s/chart/files/alerts.yaml"),
                alertmanagers.stream().map(each -> "'127.0.0.1:" + each + "'").toList(),
                targets));
        server = new Child(
                folder.resolve("prometheus.log"),
                Map.of(),
                List.of(
                        Tools.program("prometheus"),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("prometheus"),
                        "--web.listen-address=127.0.0.1:" + port));
        Tools.await("Prometheus", () -> Tools.get(port, "/-/ready").statusCode() == 200);
    }

    private void scrape(Map<String, Integer> ports) throws IOException {
        byte[] json = JsonMapper.shared()
                .writeValueAsBytes(ports.entrySet().stream()
                        .map(target -> Map.of(
                                "targets",
                                List.of("127.0.0.1:" + target.getValue()),
                                "labels",
                                Map.of("spillway", target.getKey())))
                        .toList());
        WholeFile.replace(targets, out -> out.write(json));
    }

    /** The series that a query gives now, without those whose value is not a number. */
    public List<JsonNode> query(String expression) throws IOException, InterruptedException {
        return get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .at("/data/result")
                .valueStream()
                .filter(series -> !series.at("/value/1").asString().equals("NaN"))
                .toList();
    }

    /** True when that alert is firing, and began to after that time. */
    public boolean firesSince(String name, Instant time) throws IOException, InterruptedException {
        return get("/api/v1/alerts")
                .at("/data/alerts")
                .valueStream()
                .anyMatch(alert -> alert.at("/labels/alertname").asString().equals(name)
                        && alert.path("state").asString().equals("firing")
                        && OffsetDateTime.parse(alert.path("activeAt").asString())
                                .toInstant()
                                .isAfter(time));
    }

    private JsonNode get(String path) throws IOException, InterruptedException {
        return JsonMapper.shared().readTree(Tools.get(port, path).body());
    }

    @Override
    public void close() {
        server.close();
    }
}
