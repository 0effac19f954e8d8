package dev.spillway.wire;

import org.jspecify.annotations.Nullable;

/** Bytes that will never decode. Readers count them, name their offset and go on. */
public final class BadRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean foreign;

    public BadRecordException(String message) {
        this(message, null, false);
    }

    BadRecordException(String message, Throwable cause) {
        this(message, cause, false);
    }

    private BadRecordException(String message, @Nullable Throwable cause, boolean foreign) {
        super(message, cause);
        this.foreign = foreign;
    }

    /** A newer release, or a reader with a registry, might read these bytes. */
    static BadRecordException foreign(String message) {
        return new BadRecordException(message, null, true);
    }

    boolean isForeign() {
        return foreign;
    }
}
