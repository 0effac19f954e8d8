package dev.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Order;
import dev.spillway.model.Origin;
import dev.spillway.model.Outcome;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Result;
import dev.spillway.model.Rule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;

class SchemaEvolutionTest {
    @Test
    void everyReleasedSchemaAndTheCurrentOneCanReadEachOther() {
        for (RecordType<?> type : RecordType.ALL) {
            assertThat(type.released()).isNotEmpty();
            type.released()
                    .values()
                    .forEach(old -> assertThat(faults(old, type.schema()))
                            .as(type.topicSuffix())
                            .isEmpty());
        }
    }

    @Test
    void theCurrentSchemasAreAmongTheReleasedOnes() {
        RecordType.ALL.forEach(type -> assertThat(type.released())
                .as("copy the four schemas to the next folder under avro/released")
                .containsKey(type.fingerprint()));
    }

    @Test
    void theCheckCatchesAChangedType() {
        Schema current = RecordType.CAPACITY.schema();
        assertThat(faults(current, new Schema.Parser().parse(current.toString().replace("\"long\"", "\"string\""))))
                .isNotEmpty();
    }

    /** A new enum symbol is a fault too, since it would stop a consumer that has an older schema. */
    private static List<SchemaCompatibility.Incompatibility> faults(Schema old, Schema current) {
        return Stream.concat(
                        SchemaCompatibility.checkReaderWriterCompatibility(current, old)
                                .getResult()
                                .getIncompatibilities()
                                .stream(),
                        SchemaCompatibility.checkReaderWriterCompatibility(old, current)
                                .getResult()
                                .getIncompatibilities()
                                .stream())
                .toList();
    }

    @Test
    void everyKindSurvivesAndTheFirstReleaseReadsARemedyAsAWarning() throws IOException {
        for (Kind kind : Kind.values()) {
            Decision decision = new Decision(
                    "id",
                    kind,
                    "n",
                    0,
                    Rule.RUNNING_OUT,
                    "",
                    new Origin(0, 0, 0, null, 0, 2, ""),
                    0,
                    false,
                    List.of(),
                    0,
                    0,
                    null,
                    List.of(),
                    List.of(),
                    List.of(),
                    null,
                    null);

            assertThat(readByTheFirstRelease(RecordType.DECISION, decision, "decision")
                            .get("kind"))
                    .hasToString(kind.isRemedy() ? "WARN" : kind.name());
        }
    }

    @Test
    void everyResultSurvivesAndTheFirstReleaseReadsAnOrderAsNoEviction() throws IOException {
        for (Result result : Result.values()) {
            Outcome outcome = new Outcome(
                    "d",
                    "e",
                    "n",
                    0,
                    result,
                    false,
                    null,
                    null,
                    true,
                    false,
                    0,
                    null,
                    "",
                    null,
                    new Order("uid", RemedyKind.MOVE, 0, List.of(1), 5, "d", 9, 120));

            assertThat(readByTheFirstRelease(RecordType.OUTCOME, outcome, "outcome")
                            .get("result"))
                    .hasToString(
                            result == Result.PRESUMED_EVICTED
                                    ? "EVICTED"
                                    : result.compareTo(Result.INVALID) > 0 ? "NOT_EVICTED" : result.name());
        }
    }

    @Test
    void anOutcomeIsWrittenInTheFirstSchemaWhereThatLosesNothing() {
        Codec<Outcome> codec = new Codec<>(RecordType.OUTCOME, "outcomes", null);
        long first = RecordType.OUTCOME.firstFingerprint();
        for (Result result : Result.values()) {
            Outcome outcome = new Outcome("d", "e", "n", 0, result, false, null, 1L, true, false, 0, null, "", null);
            byte[] bytes = codec.encode(outcome);

            assertThat(codec.decode(bytes)).isEqualTo(outcome);
            assertThat(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(2) == first)
                    .as("%s", result)
                    .isEqualTo(result.compareTo(Result.INVALID) <= 0);
        }
        assertThat(first).isNotEqualTo(RecordType.OUTCOME.fingerprint());
    }

    /** As a consumer with a registry does: the writer's schema, resolved to its own. */
    private static <T> GenericRecord readByTheFirstRelease(RecordType<T> type, T value, String name)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        type.write(value, EncoderFactory.get().directBinaryEncoder(bytes, null));
        assertThat(type.readerFor(type.schema()).read(DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null)))
                .isEqualTo(value);
        try (InputStream first = RecordType.class.getResourceAsStream("/avro/released/1/" + name + ".avsc")) {
            return new GenericDatumReader<GenericRecord>(type.schema(), new Schema.Parser().parse(first))
                    .read(null, DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null));
        }
    }
}
