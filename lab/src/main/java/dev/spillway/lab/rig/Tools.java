package dev.spillway.lab.rig;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Where the checkout is, and the programs that .ci/install fetches. */
public final class Tools {
    public static final Path ROOT = Path.of(requireNonNull(System.getProperty("spillway.root"), "-Dspillway.root"))
            .toAbsolutePath()
            .normalize();
    public static final Path HOME = Path.of(
            requireNonNullElse(System.getenv("LAB_TOOLS"), System.getProperty("user.home") + "/.cache/spillway-tools"));
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Tools() {}

    /** The program's path. Without it a test is skipped, or in CI, fails. */
    public static String program(String name) {
        Optional<Path> found = Stream.concat(
                        Stream.of(HOME.resolve("bin")),
                        Arrays.stream(System.getenv("PATH").split(":", -1)).map(Path::of))
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), name);
        return found.orElseThrow().toString();
    }

    public static Path file(String relativePath) {
        require(Files.exists(HOME.resolve(relativePath)), relativePath);
        return HOME.resolve(relativePath);
    }

    private static void require(boolean present, String what) {
        if (!present && System.getenv("CI") != null) {
            throw new IllegalStateException(what + " is missing; run .ci/install");
        }
        org.junit.jupiter.api.Assumptions.assumeTrue(present, what + " is missing; run .ci/install");
    }

    /** A new folder for one run's logs and data, under lab/target. */
    public static Path scratch(String name) throws IOException {
        return Files.createTempDirectory(Files.createDirectories(ROOT.resolve("lab/target/runs")), name + "-");
    }

    /** Polls until the condition holds. A condition that throws does not hold yet. */
    public static void await(String what, Duration patience, Callable<Boolean> condition) {
        org.awaitility.Awaitility.await(what)
                .atMost(patience)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .ignoreExceptions()
                .until(condition);
    }

    public static void await(String what, Callable<Boolean> condition) {
        await(what, Duration.ofSeconds(90), condition);
    }

    public static HttpResponse<String> get(int port, String path) throws IOException, InterruptedException {
        return Http.CLIENT.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .timeout(Duration.ofSeconds(5))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static final class Http {
        static final HttpClient CLIENT =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }
}
