package dev.spillway.wire;

import org.jspecify.annotations.Nullable;

/** The schema registry gave no usable answer. The record may be fine, so readers try again and never skip it. */
public final class RegistryUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    RegistryUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
