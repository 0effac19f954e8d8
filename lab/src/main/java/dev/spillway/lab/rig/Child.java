package dev.spillway.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process that this program started, with its output in a file. Closing it kills it. */
public final class Child implements AutoCloseable {
    private final Process process;
    private final Path log;

    public Child(Path log, Map<String, String> environment, List<String> command) throws IOException {
        this.log = log;
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        process = builder.start();
        process.getOutputStream().close();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    }

    /** Runs a command to its end and returns its output. Throws, with that output, if it fails. */
    public static String run(Map<String, String> environment, String... command)
            throws IOException, InterruptedException {
        Path log = Files.createTempFile("spillway-lab", ".log");
        try (Child child = new Child(log, environment, List.of(command))) {
            if (!child.process.waitFor(40, TimeUnit.MINUTES) || child.process.exitValue() != 0) {
                throw new IOException(command[0] + " failed: " + child.output());
            }
            return child.output();
        } finally {
            Files.delete(log);
        }
    }

    public String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    public Process process() {
        return process;
    }

    /** As in STOP or CONT. */
    public void signal(String name) throws IOException, InterruptedException {
        run(Map.of(), "bash", "-c", "kill -" + name + " " + process.pid());
    }

    /** Sends SIGTERM and waits. */
    public int terminate() throws InterruptedException {
        process.destroy();
        if (!process.waitFor(30, TimeUnit.SECONDS)) {
            throw new IllegalStateException("the process ignored SIGTERM; see " + log);
        }
        return process.exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
