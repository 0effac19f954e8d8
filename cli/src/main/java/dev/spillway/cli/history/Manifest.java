package dev.spillway.cli.history;

import dev.spillway.wire.RecordType;
import java.util.Map;

/**
 * What a bundle holds, as manifest.json.
 *
 * @param span the range that was asked for; the files also hold the warm-up before it
 * @param records the number of records in each file
 * @param foreignRecords the number that the export could not read
 */
record Manifest(
        int formatVersion,
        String spillwayVersion,
        Span span,
        Coverage coverage,
        Map<String, Long> records,
        long foreignRecords) {
    static final int WHOLE_FORMAT = 1;

    /** The same with {@link CompactSamples}. */
    static final int COMPACT_FORMAT = 2;

    static final String FILE = "manifest.json";

    /** Release 2, when it was given no start, could write one that lay after the end. */
    Manifest {
        if (span.fromMillis() > span.toMillis()) {
            span = new Span(0, span.toMillis(), span.nodes());
        }
    }

    static String fileOf(RecordType<?> type) {
        return type.topicSuffix() + ".avro";
    }
}
