package dev.spillway.collector.trace;

import static dev.spillway.model.Units.GIB;

import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.model.BadInputException;
import dev.spillway.model.NodeFacts;
import dev.spillway.platform.service.ScratchFolder;
import dev.spillway.policy.pods.Facts;
import dev.spillway.policy.pods.PodFields;
import dev.spillway.policy.pods.PodFiles;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** A recording: numbered frames of kernel files, pods.json, and perhaps node.json. An archive is unpacked into a temporary folder until it is closed or the process is stopped. */
public final class Trace implements AutoCloseable {
    private static final long MAX_UNPACKED_BYTES = 2 * GIB;
    private static final int MAX_ENTRIES = 1_000_000;

    private final List<Path> frames;
    private final List<Pod> pods;
    private final NodeFacts nodeFacts;
    private final @Nullable ScratchFolder scratch;

    private Trace(Path input, Path folder, @Nullable ScratchFolder scratch) throws IOException {
        this.scratch = scratch;
        Path home = folder;
        if (!Files.exists(folder.resolve("pods.json"))) {
            List<Path> inner = children(folder).stream()
                    .filter(child -> Files.exists(child.resolve("pods.json")))
                    .toList();
            if (inner.size() != 1) {
                throw new BadInputException(
                        input + " is not one trace: a trace holds pods.json beside numbered frames");
            }
            home = inner.get(0);
        }
        pods = PodFiles.read(home.resolve("pods.json"), PodFields::withoutBulk);
        nodeFacts = readNode(home.resolve("node.json"));
        frames = children(home).stream()
                .filter(child -> child.getFileName().toString().matches("\\d{1,9}"))
                .sorted(Comparator.comparingInt(
                        frame -> Integer.parseInt(frame.getFileName().toString())))
                .toList();
        if (frames.isEmpty()) {
            throw new BadInputException(
                    input + " has no frames: folders named 0000, 0001, ... that hold proc/ and sys/");
        }
    }

    private static NodeFacts readNode(Path file) throws IOException {
        if (!Files.exists(file)) {
            return NodeFacts.NONE;
        }
        try {
            Node node = JsonMapper.shared().readValue(file, Node.class);
            if (node == null || node.getMetadata() == null) {
                throw new BadInputException(
                        "the trace's node.json has no metadata; write it with `kubectl get node NAME -o json`");
            }
            return Facts.of(node);
        } catch (JacksonException | IllegalArgumentException | ArithmeticException e) {
            throw new BadInputException(
                    "the trace's node.json is not a Node in JSON: "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
                    e);
        }
    }

    /** Opens a folder or a .tar.gz. */
    public static Trace open(Path input) throws IOException {
        if (Files.isDirectory(input)) {
            return new Trace(input, input, null);
        }
        if (!Files.exists(input)) {
            throw new BadInputException(input + " does not exist");
        }
        ScratchFolder scratch = new ScratchFolder("spillway-trace");
        try {
            unpack(input, scratch);
            return new Trace(input, scratch.path(), scratch);
        } catch (IOException | RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    private static void unpack(Path archive, ScratchFolder scratch) {
        try (InputStream gzip = new GZIPInputStream(Files.newInputStream(archive), 1 << 16);
                TarArchiveInputStream tar = new TarArchiveInputStream(gzip)) {
            long bytes = 0;
            int entries = 0;
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                bytes += entry.getRealSize();
                if (bytes > MAX_UNPACKED_BYTES || ++entries > MAX_ENTRIES) {
                    throw new BadInputException(
                            archive + " is past the limit of 2 GiB or a million files; unpack it and give the folder");
                }
                if (entry.isLink()) {
                    extract(
                            scratch,
                            entry,
                            Files.newInputStream(new TarArchiveEntry(entry.getLinkName()).resolveIn(scratch.path())));
                } else if (!entry.isDirectory() && !entry.isSymbolicLink()) {
                    extract(scratch, entry, org.apache.commons.io.input.CloseShieldInputStream.wrap(tar));
                }
            }
            // The checksum comes after the last entry.
            gzip.readNBytes(1 << 20);
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInputException(
                    archive + " is not a trace in .tar.gz form, or is truncated or damaged: " + e.getMessage(), e);
        }
    }

    private static void extract(ScratchFolder scratch, TarArchiveEntry entry, InputStream content) throws IOException {
        try (content;
                OutputStream out = scratch.create(entry.resolveIn(scratch.path()))) {
            content.transferTo(out);
        }
    }

    /** Throws once its frames are being deleted, so that what was read of them is not taken for a recording with gaps. */
    public void requireOpen() {
        if (scratch != null) {
            scratch.requireOpen();
        }
    }

    private static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        }
    }

    /** Each frame is a root that holds proc/ and sys/. */
    public List<Path> frames() {
        return frames;
    }

    public List<Pod> pods() {
        return pods;
    }

    /** Its pods, on a node with its own labels and those. */
    public PodSource source(Map<String, String> moreLabels) {
        Map<String, String> labels = new HashMap<>(nodeFacts.labels());
        labels.putAll(moreLabels);
        return PodSource.of(
                pods.stream().map(WatchedPod::of).toList(),
                new NodeFacts(Map.copyOf(labels), nodeFacts.reclaimedMemoryBytes(), nodeFacts.reclaimedMilliCpu()));
    }

    /** The node that its pods ran on. */
    public String node() {
        return pods.stream()
                .map(pod -> pod.getSpec().getNodeName())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("recording");
    }

    @Override
    public void close() throws IOException {
        if (scratch != null) {
            scratch.close();
        }
    }
}
