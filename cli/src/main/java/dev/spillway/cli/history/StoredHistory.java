package dev.spillway.cli.history;

import dev.spillway.cli.text.Progress;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Outcome;
import dev.spillway.model.Sample;
import dev.spillway.wire.BadRecordException;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.LoggerFactory;

/** The data folder of `spillway standalone`. Its log files are read as they lie, since a broker that started on them would delete what is past its retention. */
final class StoredHistory implements History {
    private final Path logs;
    private final AtomicLong foreignRecords = new AtomicLong();
    private long endMillis = -1;

    StoredHistory(Path folder) {
        logs = folder.resolve("log");
    }

    static boolean isIn(Path folder) {
        return Files.isRegularFile(folder.resolve("log/meta.properties"));
    }

    @Override
    public Span span() {
        return Span.ALL;
    }

    @Override
    public long nowMillis() {
        if (endMillis < 0) {
            endMillis = 0;
            for (int partition = 0; has(RecordType.SAMPLE, partition); partition++) {
                segments(
                        RecordType.SAMPLE,
                        partition,
                        records -> records.batches()
                                .forEach(batch -> endMillis = Math.max(endMillis, batch.maxTimestamp())));
            }
        }
        return endMillis;
    }

    /** The ranker's offsets are not read, so only samples up to its last decision count as judged. */
    @Override
    public Coverage coverage() {
        AtomicLong keptSinceMillis = new AtomicLong();
        for (int partition = 0; has(RecordType.SAMPLE, partition); partition++) {
            AtomicLong seen = new AtomicLong();
            segments(RecordType.SAMPLE, partition, records -> {
                var first = records.firstBatch();
                if (first != null && seen.getAndIncrement() == 0 && first.baseOffset() > 0) {
                    keptSinceMillis.accumulateAndGet(WholeSamples.wholeSinceMillis(first.maxTimestamp()), Math::max);
                }
            });
        }
        return new Coverage(Map.of(), keptSinceMillis.get());
    }

    @Override
    public long foreignRecords() {
        return foreignRecords.get();
    }

    @Override
    public void samples(Span span, Consumer<Logged<Sample>> sink) {
        read(RecordType.SAMPLE, WholeSamples.reach(span).fromMillis(), new WholeSamples(span, sink));
    }

    @Override
    public void decisions(Span span, Consumer<Logged<Decision>> sink) {
        read(RecordType.DECISION, span.fromMillis(), Limits.firstOfEach(span, sink));
    }

    @Override
    public void outcomes(Span span, Consumer<Logged<Outcome>> sink) {
        read(RecordType.OUTCOME, span.fromMillis(), outcome -> {
            if (span.has(outcome.timeMillis(), outcome.value().node())) {
                sink.accept(outcome);
            }
        });
    }

    private <T> void read(RecordType<T> type, long fromMillis, Consumer<Logged<T>> sink) {
        Codec<T> codec = new Codec<>(type, type.topicSuffix(), null);
        Consumer<Logged<T>> progress = Progress.of(type.topicSuffix(), sink);
        for (int number = 0; has(type, number); number++) {
            int partition = number;
            segments(
                    type,
                    partition,
                    records -> records.batches().forEach(batch -> {
                        if (batch.maxTimestamp() >= fromMillis) {
                            batch.ensureValid();
                            batch.forEach(record -> decode(codec, partition, record, progress));
                        }
                    }));
        }
        foreignRecords.addAndGet(codec.foreignRecords());
    }

    private static <T> void decode(Codec<T> codec, int partition, Record record, Consumer<Logged<T>> sink) {
        T value;
        try {
            value = codec.decode(Utils.toNullableArray(record.value()));
        } catch (BadRecordException e) {
            LoggerFactory.getLogger(StoredHistory.class)
                    .warn("Skipped a bad record at offset {}: {}", record.offset(), e.getMessage());
            return;
        }
        sink.accept(new Logged<>(partition, record.offset(), record.timestamp(), value));
    }

    private boolean has(RecordType<?> type, int partition) {
        return Files.isDirectory(folderOf(type, partition));
    }

    private Path folderOf(RecordType<?> type, int partition) {
        return logs.resolve("spillway." + type.topicSuffix() + "-" + partition);
    }

    private void segments(RecordType<?> type, int partition, Consumer<FileRecords> reader) {
        try (Stream<Path> files = Files.list(folderOf(type, partition))) {
            List<Path> segments = files.filter(file -> file.toString().endsWith(".log"))
                    .sorted()
                    .toList();
            for (Path segment : segments) {
                // Closing the records themselves would trim the file.
                FileRecords records = FileRecords.open(segment.toFile(), false);
                try {
                    reader.accept(records);
                } finally {
                    records.channel().close();
                }
            }
        } catch (IOException | KafkaException e) {
            throw new BadInputException(
                    folderOf(type, partition) + " is damaged, or cannot be read: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        // Each read closes its own files.
    }
}
