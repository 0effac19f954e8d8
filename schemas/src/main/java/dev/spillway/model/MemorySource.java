package dev.spillway.model;

import org.jspecify.annotations.Nullable;

/** One kind of memory in one container of a pod. The container is null where the kernel's files do not tell. */
public record MemorySource(@Nullable String container, MemoryKind kind) {
    public String text() {
        return kind.text() + (container == null ? "" : " in the container \"" + container + "\"");
    }
}
