package dev.spillway.cli.history;

import static dev.spillway.model.Units.GIB;

import dev.spillway.cli.text.Progress;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.wire.ContainerFiles;
import dev.spillway.wire.RecordType;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An exported history: a zip of three Avro container files and a manifest. Every checksum is verified before a record is used. */
public final class Bundle implements History {
    static final long MAX_BYTES = 64 * GIB;

    private static final int MAX_MANIFEST_BYTES = 4 << 20;
    private static final int MAX_BLOCK_BYTES = 32 << 20;

    static {
        // Avro allocates what a file's header claims, unless it is told a limit.
        for (String limit : List.of("bytes.maxLength", "string.maxLength", "decompress.maxLength")) {
            System.getProperties().putIfAbsent("org.apache.avro.limits." + limit, Integer.toString(MAX_BLOCK_BYTES));
        }
    }

    private final Path file;
    private final BundleFiles files;
    private final Manifest manifest;

    public Bundle(Path file) throws IOException {
        this.file = file;
        try {
            files = BundleFiles.of(file);
        } catch (IOException e) {
            throw damaged("its index is missing", e);
        }
        try {
            manifest = check();
        } catch (RuntimeException e) {
            files.close();
            throw e;
        }
    }

    private Manifest check() {
        try {
            requireWithin((double) files.sizeBytes(Manifest.FILE), MAX_MANIFEST_BYTES);
            files.verify(Manifest.FILE);
            JsonNode json = JsonMapper.shared().readTree(files.open(Manifest.FILE));
            int format = json.path("formatVersion").asInt(0);
            if (format != Manifest.WHOLE_FORMAT && format != Manifest.COMPACT_FORMAT) {
                throw new BadInputException(file + " has bundle format " + json.path("formatVersion")
                        + ", and this release reads formats 1 and 2; upgrade spillway");
            }
            List<String> names = Stream.of(RecordType.SAMPLE, RecordType.DECISION, RecordType.OUTCOME)
                    .map(Manifest::fileOf)
                    .toList();
            double totalBytes = 0;
            for (String name : names) {
                totalBytes += (double) files.sizeBytes(name);
            }
            requireWithin(totalBytes, MAX_BYTES);
            for (String name : names) {
                files.verify(name);
            }
            return JsonMapper.builder()
                    .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .build()
                    .treeToValue(json, Manifest.class);
        } catch (NoSuchFileException e) {
            throw damaged("it has no " + e.getFile(), e);
        } catch (IOException | JacksonException e) {
            throw damaged(String.valueOf(e.getMessage()), e);
        }
    }

    private void requireWithin(double bytes, long limitBytes) {
        if (bytes > (double) limitBytes) {
            throw new BadInputException(file + " is past the limit of 64 GiB for a bundle, or 4 MiB for its manifest");
        }
    }

    private BadInputException damaged(String how, @Nullable Throwable cause) {
        String message = "the bundle " + file + " is truncated or damaged: " + how;
        return cause == null ? new BadInputException(message) : new BadInputException(message, cause);
    }

    @Override
    public Span span() {
        return manifest.span();
    }

    @Override
    public long nowMillis() {
        return manifest.span().toMillis();
    }

    @Override
    public Coverage coverage() {
        return manifest.coverage();
    }

    @Override
    public long foreignRecords() {
        return manifest.foreignRecords();
    }

    @Override
    public void samples(Span span, Consumer<Logged<Sample>> sink) {
        Consumer<Logged<Sample>> inSpan = within(span, Sample::node, Progress.of("samples", sink));
        read(
                RecordType.SAMPLE,
                manifest.formatVersion() == Manifest.COMPACT_FORMAT ? CompactSamples.unpacking(inSpan) : inSpan);
    }

    @Override
    public void decisions(Span span, Consumer<Logged<Decision>> sink) {
        read(RecordType.DECISION, Limits.firstOfEach(span, Progress.of("decisions", sink)));
    }

    @Override
    public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {
        read(RecordType.OUTCOME, within(span, Outcome::node, Progress.of("outcomes", sink)));
    }

    private static <T> Consumer<Logged<T>> within(Span span, Function<T, String> node, Consumer<Logged<T>> sink) {
        return record -> {
            if (span.has(record.timeMillis(), node.apply(record.value()))) {
                sink.accept(record);
            }
        };
    }

    private <T> void read(RecordType<T> type, Consumer<Logged<T>> sink) {
        String name = Manifest.fileOf(type);
        long count = 0;
        try (DataFileStream<Logged<T>> records =
                decoding(name, () -> ContainerFiles.read(type, new BufferedInputStream(files.open(name), 1 << 16)))) {
            for (; decoding(name, records::hasNext); count++) {
                sink.accept(decoding(name, records::next));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!Objects.equals(count, manifest.records().get(name))) {
            throw damaged(
                    name + " has " + count + " records, and its manifest lists "
                            + manifest.records().get(name),
                    null);
        }
    }

    /** Kept apart from the sink, whose own failures are not the bundle's. */
    private <R> R decoding(String name, Callable<R> step) {
        try {
            return step.call();
        } catch (Exception | OutOfMemoryError e) {
            throw damaged(name + " cannot be decoded: " + e, e);
        }
    }

    @Override
    public void close() throws IOException {
        files.close();
    }
}
