package dev.spillway.model;

/** The kinds of memory that reclaim cannot drop. */
public enum MemoryKind {
    ANONYMOUS("heap or other anonymous memory"),
    SHARED("tmpfs files or shared memory"),
    LOCKED("locked files"),
    SOCKET("socket buffers"),
    KERNEL("pipes or other kernel memory");

    private final String text;

    MemoryKind(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
