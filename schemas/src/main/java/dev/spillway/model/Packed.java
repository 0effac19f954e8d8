package dev.spillway.model;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes that do not change. */
public final class Packed {
    public static final Packed EMPTY = new Packed(new byte[0]);

    private final byte[] bytes;

    public Packed(byte[] bytes) {
        this.bytes = bytes.clone();
    }

    public byte[] toBytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Packed packed && Arrays.equals(bytes, packed.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return bytes.length + " bytes";
    }
}
