package dev.spillway.wire;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DeflateCodec;
import org.apache.avro.util.NonCopyingByteArrayOutputStream;

/** Avro's deflate codec, read in large pieces. Avro's own inflates 512 bytes at a time, which takes a third of a replay. */
final class BulkDeflate extends CodecFactory {
    private static final int LEVEL = 1;
    private static final int INPUT_BYTES = 1 << 16;

    @Override
    protected DeflateCodec createInstance() {
        return new DeflateCodec(LEVEL) {
            /** The block before this one is the guess at its size. */
            private int lastBytes;

            @Override
            public ByteBuffer decompress(ByteBuffer block) throws IOException {
                NonCopyingByteArrayOutputStream out =
                        NonCopyingByteArrayOutputStream.capacityLimitedOutputStream(lastBytes + INPUT_BYTES);
                Inflater inflater = new Inflater(true);
                try (InputStream in = new InflaterInputStream(
                        new ByteArrayInputStream(
                                block.array(), block.arrayOffset() + block.position(), block.remaining()),
                        inflater,
                        INPUT_BYTES)) {
                    in.transferTo(out);
                } finally {
                    inflater.end();
                }
                lastBytes = out.size();
                return out.asByteBuffer();
            }
        };
    }
}
