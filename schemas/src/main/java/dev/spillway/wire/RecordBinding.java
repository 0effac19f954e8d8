package dev.spillway.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.spillway.model.Packed;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes Java records as Avro, with no generated classes between them. Avro's own bindings need mutable
 * objects, which the pure engine cannot take. Binding fails at once if a record and its schema disagree.
 */
final class RecordBinding {
    private static final int MAX_STRING_BYTES = 1 << 20;

    interface Writer {
        void write(Encoder out, Object value) throws IOException;
    }

    interface Reader {
        @Nullable
        Object read(Decoder in) throws IOException;
    }

    record Bound(Writer writer, Reader reader, boolean nullable) {
        Bound(Writer writer, Reader reader) {
            this(writer, reader, false);
        }

        void write(Encoder out, @Nullable Object value) throws IOException {
            if (nullable) {
                out.writeIndex(value == null ? 0 : 1);
            }
            if (value != null || !nullable) {
                writer.write(out, requireNonNull(value));
            }
        }

        @Nullable
        Object read(Decoder in) throws IOException {
            int branch = nullable ? in.readIndex() : 1;
            if (branch != 0 && branch != 1) {
                throw new IOException("no union branch " + branch);
            }
            return branch == 0 ? null : reader.read(in);
        }
    }

    private RecordBinding() {}

    static Bound bind(Schema schema, Type type) {
        return switch (schema.getType()) {
            case BOOLEAN -> new Bound((out, value) -> out.writeBoolean((Boolean) value), Decoder::readBoolean);
            case INT -> new Bound((out, value) -> out.writeInt((Integer) value), Decoder::readInt);
            case LONG -> new Bound((out, value) -> out.writeLong((Long) value), Decoder::readLong);
            case STRING -> new Bound((out, value) -> out.writeString((String) value), RecordBinding::readString);
            case BYTES ->
                new Bound((out, value) -> out.writeBytes(((Packed) value).toBytes()), in -> new Packed(readBytes(in)));
            case ENUM -> bindEnum(schema, (Class<?>) type);
            case ARRAY ->
                bindList(bind(schema.getElementType(), ((ParameterizedType) type).getActualTypeArguments()[0]));
            case MAP -> new Bound(RecordBinding::writeMap, RecordBinding::readMap);
            case RECORD -> bindRecord(schema, (Class<?>) type);
            case UNION -> {
                Bound present = bind(schema.getTypes().get(1), type);
                yield new Bound(present.writer(), present.reader(), true);
            }
            default -> throw new IllegalArgumentException("no binding for " + schema.getType());
        };
    }

    private static String readString(Decoder in) throws IOException {
        return new String(readBytes(in), UTF_8);
    }

    private static byte[] readBytes(Decoder in) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > MAX_STRING_BYTES) {
            throw new IOException("a string claims " + length + " bytes");
        }
        byte[] bytes = new byte[length];
        in.readFixed(bytes);
        return bytes;
    }

    @SuppressWarnings("EnumOrdinal") // The symbols are checked to be in the schema's order.
    private static Bound bindEnum(Schema schema, Class<?> type) {
        Object[] constants = type.getEnumConstants();
        requireSameNames(
                schema,
                schema.getEnumSymbols(),
                Arrays.stream(constants).map(String::valueOf).toList());
        return new Bound((out, value) -> out.writeEnum(((Enum<?>) value).ordinal()), in -> constants[in.readEnum()]);
    }

    private static Bound bindList(Bound element) {
        Writer writer = (out, value) -> {
            List<?> list = (List<?>) value;
            out.writeArrayStart();
            out.setItemCount(list.size());
            for (Object item : list) {
                out.startItem();
                element.write(out, item);
            }
            out.writeArrayEnd();
        };
        return new Bound(writer, in -> {
            long block = in.readArrayStart();
            if (block == 0) {
                return List.of();
            }
            List<Object> list = new ArrayList<>();
            for (; block > 0; block = in.arrayNext()) {
                for (long i = 0; i < block; i++) {
                    list.add(element.read(in));
                }
            }
            return List.copyOf(list);
        });
    }

    private static void writeMap(Encoder out, Object value) throws IOException {
        Map<?, ?> sorted = new TreeMap<>((Map<?, ?>) value);
        out.writeMapStart();
        out.setItemCount(sorted.size());
        for (Map.Entry<?, ?> entry : sorted.entrySet()) {
            out.startItem();
            out.writeString((String) entry.getKey());
            out.writeString((String) entry.getValue());
        }
        out.writeMapEnd();
    }

    private static Map<String, String> readMap(Decoder in) throws IOException {
        long block = in.readMapStart();
        if (block == 0) {
            return Collections.emptyMap();
        }
        Map<String, String> map = new HashMap<>();
        for (; block > 0; block = in.mapNext()) {
            for (long i = 0; i < block; i++) {
                map.put(readString(in), readString(in));
            }
        }
        return Collections.unmodifiableMap(map);
    }

    private static Bound bindRecord(Schema schema, Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        requireSameNames(
                schema,
                schema.getFields().stream().map(Schema.Field::name).toList(),
                Arrays.stream(components).map(RecordComponent::getName).toList());
        List<Bound> fields = schema.getFields().stream()
                .map(field -> bind(field.schema(), components[field.pos()].getGenericType()))
                .toList();
        Writer writer = (out, value) -> {
            try {
                for (int i = 0; i < components.length; i++) {
                    fields.get(i).write(out, components[i].getAccessor().invoke(value));
                }
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        };
        Constructor<?> constructor = type.getConstructors()[0];
        return new Bound(writer, in -> {
            @Nullable Object[] values = new Object[fields.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = fields.get(i).read(in);
            }
            try {
                return constructor.newInstance(values);
            } catch (ReflectiveOperationException e) {
                throw new IOException("not a valid " + schema.getName() + ": " + e.getCause(), e);
            }
        });
    }

    private static void requireSameNames(Schema schema, List<String> inSchema, List<String> inJava) {
        if (!inSchema.equals(inJava)) {
            throw new IllegalStateException(
                    schema.getName() + " has " + inSchema + " in Avro but " + inJava + " in Java");
        }
    }
}
