package dev.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.message.BinaryMessageDecoder;
import org.junit.jupiter.api.Test;

class SchemaEvolutionTest {
    private static final Outcome OUTCOME =
            new Outcome("d", "e", "n", 0, Result.HELD, false, null, 1L, true, false, 0, null, "", null, null, null);

    @Test
    void theCurrentSchemasReadEveryReleasedOne() {
        for (RecordType<?> type : RecordType.ALL) {
            assertThat(type.released())
                    .hasSize(2)
                    .allSatisfy(old -> assertThat(SchemaCompatibility.checkReaderWriterCompatibility(type.schema(), old)
                                    .getResult()
                                    .getIncompatibilities())
                            .isEmpty());
        }
    }

    @Test
    void everyEnumHasADefault() {
        assertThat(RecordType.ALL.stream().flatMap(type -> enumsIn(type.schema())))
                .isNotEmpty()
                .allMatch(symbols -> symbols.getEnumDefault() != null);
    }

    private static Stream<Schema> enumsIn(Schema schema) {
        return switch (schema.getType()) {
            case ENUM -> Stream.of(schema);
            case RECORD -> schema.getFields().stream().flatMap(field -> enumsIn(field.schema()));
            case UNION -> schema.getTypes().stream().flatMap(SchemaEvolutionTest::enumsIn);
            case ARRAY -> enumsIn(schema.getElementType());
            default -> Stream.empty();
        };
    }

    @Test
    void anyAvroReaderSeesTheTrueResult() throws IOException {
        byte[] bytes = new Codec<>(RecordType.OUTCOME, "outcomes", null).encode(OUTCOME);

        assertThat(new BinaryMessageDecoder<GenericRecord>(GenericData.get(), RecordType.OUTCOME.schema())
                        .decode(bytes)
                        .get("result"))
                .hasToString("HELD");
    }

    @Test
    void aLaterReleasesSymbolIsReadAsTheDefault() throws IOException {
        Schema later =
                new Schema.Parser().parse(RecordType.OUTCOME.schema().toString().replace("\"HELD\"", "\"SHRUNK\""));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RecordType.OUTCOME.write(OUTCOME, EncoderFactory.get().directBinaryEncoder(bytes, null));

        assertThat(RecordType.OUTCOME
                        .readerFor(later)
                        .read(DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null))
                        .result())
                .isEqualTo(Result.UNKNOWN);
    }
}
