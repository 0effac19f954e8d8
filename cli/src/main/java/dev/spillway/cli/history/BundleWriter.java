package dev.spillway.cli.history;

import static dev.spillway.model.Units.GIB;

import dev.spillway.cli.text.Times;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.partition.PolicyTimeline;
import dev.spillway.wire.ContainerFiles;
import dev.spillway.wire.RecordType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import tools.jackson.databind.json.JsonMapper;

/** Exports a span with all that replay needs: the warm-up samples, the policies and the decisions that were still in mind. */
public final class BundleWriter {
    private BundleWriter() {}

    /** Returns the number of records in each file. The file appears whole or not at all. */
    public static Map<String, Long> write(History history, Span asked, Path file) throws IOException {
        return write(history, asked, file, false);
    }

    /** Likewise, and with {@code compact}, in the format that keeps pod sections as changes. */
    public static Map<String, Long> write(History history, Span asked, Path file, boolean compact) throws IOException {
        // Read first: every decision for a sample below these offsets is then certain to be found.
        Coverage coverage = history.coverage();
        Span span = new Span(asked.fromMillis(), Math.min(asked.toMillis(), history.nowMillis()), asked.nodes());
        if (span.fromMillis() > span.toMillis()) {
            throw new BadInputException("the range is empty: it begins at " + Times.format(span.fromMillis())
                    + ", and the records end at " + Times.format(span.toMillis()));
        }
        Span remembered = span.widened(Engine.EPISODE_MEMORY, Duration.ZERO);
        Map<String, Long> counts = new TreeMap<>();
        WholeFile.replace(file, out -> {
            try (ZipOutputStream zip = new ZipOutputStream(out)) {
                // The container files are compressed already.
                zip.setLevel(Deflater.NO_COMPRESSION);
                PolicyTimeline policies = new PolicyTimeline();
                AtomicLong warmUpMillis = new AtomicLong(KafkaHistory.USUAL_WARM_UP.toMillis());
                add(
                        zip,
                        RecordType.DECISION,
                        counts,
                        sink -> history.decisionsBearingOn(span, sink.andThen(record -> {
                            if (record.value().kind() == Kind.POLICY
                                    && Engine.isKnownVersion(
                                            record.value().origin().engineVersion())) {
                                warmUpMillis.accumulateAndGet(
                                        Engine.wholeWarmUp(policies.policyOf(record.value()))
                                                .toMillis(),
                                        Math::max);
                            }
                        })));
                Span warm = span.widened(Duration.ofMillis(warmUpMillis.get()), Duration.ZERO);
                add(
                        zip,
                        RecordType.SAMPLE,
                        counts,
                        sink -> history.samples(warm, compact ? CompactSamples.packing(sink) : sink));
                add(
                        zip,
                        RecordType.OUTCOME,
                        counts,
                        sink -> history.outcomes(remembered.widened(Duration.ZERO, Engine.EPISODE_MEMORY), sink));
                Coverage kept =
                        new Coverage(coverage.judgedBefore(), Math.max(coverage.keptSinceMillis(), warm.fromMillis()));
                zip.putNextEntry(new ZipEntry(Manifest.FILE));
                zip.write(JsonMapper.shared()
                        .writerWithDefaultPrettyPrinter()
                        .writeValueAsBytes(new Manifest(
                                compact ? Manifest.COMPACT_FORMAT : Manifest.WHOLE_FORMAT,
                                Telemetry.VERSION,
                                span,
                                kept,
                                counts,
                                history.foreignRecords())));
            }
        });
        return counts;
    }

    private static <T> void add(
            ZipOutputStream zip, RecordType<T> type, Map<String, Long> counts, Consumer<Consumer<Logged<T>>> source)
            throws IOException {
        zip.putNextEntry(new ZipEntry(Manifest.fileOf(type)));
        OutputStream limited =
                new org.apache.commons.io.output.ThresholdingOutputStream(
                        Integer.MAX_VALUE,
                        null,
                        unused -> org.apache.commons.io.output.CloseShieldOutputStream.wrap(zip)) {
                    @Override
                    protected void checkThreshold(int count) {
                        if (getByteCount() > Bundle.MAX_BYTES - GIB) {
                            throw new BadInputException(
                                    "the bundle would pass the limit of 64 GiB; narrow it with --since, --until or --node");
                        }
                    }
                };
        counts.put(Manifest.fileOf(type), ContainerFiles.write(type, limited, source));
    }
}
