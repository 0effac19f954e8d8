package dev.spillway.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.apache.avro.SystemLimitException;
import org.apache.avro.file.DeflateCodec;
import org.junit.jupiter.api.Test;

class BulkDeflateTest {
    private final DeflateCodec codec = new BulkDeflate().createInstance();

    @Test
    void readsWhatAvroWroteAndLeavesEarlierBlocksAlone() throws IOException {
        Random random = new Random(1);
        List<ByteBuffer> written = new ArrayList<>();
        List<ByteBuffer> read = new ArrayList<>();
        for (int size : new int[] {0, 1, 1 << 20, 511, 1 << 16, 3 << 20}) {
            byte[] bytes = new byte[size];
            for (int i = 0; i < size; i++) {
                bytes[i] = (byte) random.nextInt(4);
            }
            written.add(ByteBuffer.wrap(bytes));
            read.add(codec.decompress(new DeflateCodec(6).compress(ByteBuffer.wrap(bytes))));
        }
        assertThat(read).isEqualTo(written);
    }

    @Test
    void refusesABlockThatIsCutShort() throws IOException {
        ByteBuffer block = codec.compress(ByteBuffer.allocate(100_000));
        assertThatThrownBy(() -> codec.decompress(block.limit(block.limit() / 2)))
                .isInstanceOf(EOFException.class);
    }

    @Test
    void refusesABlockThatInflatesPastAvrosLimit() throws IOException {
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        byte[] zeros = new byte[1 << 20];
        try (OutputStream out = new DeflaterOutputStream(block, new Deflater(1, true))) {
            for (long bytes = 0; bytes <= SystemLimitException.MAX_DECOMPRESS_LENGTH; bytes += zeros.length) {
                out.write(zeros);
            }
        }
        assertThatThrownBy(() -> codec.decompress(ByteBuffer.wrap(block.toByteArray())))
                .isInstanceOf(SystemLimitException.class);
    }
}
