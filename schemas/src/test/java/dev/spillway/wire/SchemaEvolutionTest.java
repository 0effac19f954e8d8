package dev.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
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

    /** A new enum symbol is allowed, since readers are upgraded first. */
    private static List<SchemaCompatibility.Incompatibility> faults(Schema old, Schema current) {
        return Stream.concat(
                        SchemaCompatibility.checkReaderWriterCompatibility(current, old)
                                .getResult()
                                .getIncompatibilities()
                                .stream(),
                        SchemaCompatibility.checkReaderWriterCompatibility(old, current)
                                .getResult()
                                .getIncompatibilities()
                                .stream()
                                .filter(fault -> fault.getType()
                                        != SchemaCompatibility.SchemaIncompatibilityType.MISSING_ENUM_SYMBOLS))
                .toList();
    }
}
