package dev.spillway.lab.rig;

import dev.spillway.cli.demo.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One of the three services as a process of its own, on its own distribution and JVM flags. */
public record ServiceProcess(Child child, int port) implements AutoCloseable {
    public static ServiceProcess start(
            String name, Path folder, Map<String, String> environment, List<String> javaOptions, String... flags)
            throws IOException {
        int port = Ports.free();
        Path module = Tools.ROOT.resolve(name);
        if (!Files.isDirectory(module.resolve("target/lib"))) {
            org.junit.jupiter.api.Assumptions.abort("the services are not packaged; run ./mvnw verify");
        }
        List<String> command =
                new ArrayList<>(List.of(Tools.JAVA, "@" + module.resolve("src/main/jib/app/jvm.options")));
        command.addAll(javaOptions);
        command.addAll(List.of(
                "-cp",
                module.resolve("target/spillway-" + name + ".jar") + ":" + module.resolve("target/lib/*"),
                "dev.spillway." + name + "." + Character.toUpperCase(name.charAt(0)) + name.substring(1) + "Command",
                "--http=127.0.0.1:" + port));
        command.addAll(List.of(flags));
        Map<String, String> variables = new HashMap<>(environment);
        variables.put("MALLOC_ARENA_MAX", "1");
        return new ServiceProcess(new Child(folder.resolve(name + "-" + port + ".log"), variables, command), port);
    }

    public ServiceProcess awaitReady() {
        Tools.await(
                "readiness on port " + port, () -> Tools.get(port, "/readyz").statusCode() == 200);
        return this;
    }

    /** The sum of the series whose name and labels begin with that text. */
    public double metric(String prefix) throws IOException, InterruptedException {
        return Tools.get(port, "/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    @Override
    public void close() {
        child.close();
    }
}
