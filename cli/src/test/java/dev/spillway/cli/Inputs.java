package dev.spillway.cli;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.History;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.history.TraceHistory;
import dev.spillway.collector.trace.Trace;
import dev.spillway.platform.service.Resources;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The files that the commands' tests read. */
public final class Inputs {
    public static final Path ROOT = Path.of(System.getProperty("spillway.root"));
    public static final Path RELEASED = ROOT.resolve("cli/src/test/resources/released");

    /** The demo's incident on the node "guest": lab/leaker is evicted, and is OOM-killed all the same. */
    public static final Path BUNDLE = RELEASED.resolve("1/incident.zip");

    public static final Path ARCHIVE = ROOT.resolve("cli/src/main/resources/dev/spillway/cli/demo/numa-leak.tar.gz");

    private static Trace unpacked;

    private Inputs() {}

    /** The archive as a folder. It is unpacked once, so no test may change it. */
    public static synchronized Path trace() throws IOException {
        if (unpacked == null) {
            unpacked = new Resources().closedOnExit().add(Trace.open(ARCHIVE));
        }
        return unpacked.frames().get(0).getParent();
    }

    /** A root with proc/ and sys/, from just before the eviction. */
    public static Path frame() throws IOException {
        return trace().resolve("0030");
    }

    public static Path pods() throws IOException {
        return trace().resolve("pods.json");
    }

    /** Makes that folder the same trace with its pod list edited. */
    public static Path traceWithPods(Path folder, UnaryOperator<String> edit) throws IOException {
        Files.writeString(folder.resolve("pods.json"), edit.apply(Files.readString(pods())));
        for (Path frame : unpacked.frames()) {
            Files.createSymbolicLink(folder.resolve(frame.getFileName()), frame);
        }
        return folder;
    }

    /** Makes that folder the bundle, unzipped. */
    public static Path unzippedBundle(Path folder) throws IOException {
        Files.createDirectories(folder);
        try (ZipFile zip = new ZipFile(BUNDLE.toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                Files.copy(zip.getInputStream(entry), folder.resolve(entry.getName()));
            }
        }
        return folder;
    }

    /** Copies the bundle with one field of its manifest changed. */
    public static Path bundleWith(Path folder, String field, int value) throws IOException {
        Path copy = Files.copy(BUNDLE, folder.resolve("edited.zip"));
        try (FileSystem zip = FileSystems.newFileSystem(copy)) {
            Path manifest = zip.getPath("manifest.json");
            ObjectNode json = (ObjectNode) JsonMapper.shared().readTree(Files.readString(manifest));
            Files.writeString(manifest, json.put(field, value).toString());
        }
        return copy;
    }

    /** A policy file with a misspelt key on its second line. */
    public static Path misspeltPolicy(Path folder) throws IOException {
        return Files.writeString(folder.resolve("p.yaml"), "\nthrasing: {enabled: false}");
    }

    /** Writes the trace into that folder as a bundle, with the decisions of that policy. */
    public static Path bundleJudgedBy(Path folder, String policy) throws IOException {
        Path bundle = folder.resolve("judged.zip");
        try (History history = new TraceHistory(Trace.open(trace()), PolicyFiles.parse(policy, "policy"), Map.of())) {
            BundleWriter.write(history, Span.ALL, bundle);
        }
        return bundle;
    }
}
