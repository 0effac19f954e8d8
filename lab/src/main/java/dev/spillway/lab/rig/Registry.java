package dev.spillway.lab.rig;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real schema registry: Apicurio, which also speaks Confluent's protocol. */
public final class Registry {
    public static final String CONFLUENT_PATH = "/apis/ccompat/v6";

    private Registry() {}

    /** Returns before it serves. */
    public static Child start(Path folder, int port) throws IOException {
        return new Child(
                folder.resolve("registry.log"),
                Map.of(),
                List.of(
                        Tools.JAVA,
                        "-XX:TieredStopAtLevel=1",
                        "-Dquarkus.http.host=127.0.0.1",
                        "-Dquarkus.http.port=" + port,
                        "-jar",
                        Tools.file("registry/target/registry-1-runner.jar").toString()));
    }
}
