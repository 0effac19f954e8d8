package dev.spillway.model;

/** The kinds of memory that reclaim cannot drop. */
public enum MemoryKind {
    ANONYMOUS("heap or other anonymous memory"),
    SHARED("tmpfs files or shared memory"),
    LOCKED("locked files"),
    SOCKET("socket buffers"),
    KERNEL("pipes or other kernel memory"),
    /** A later release wrote a kind that this one does not know. */
    UNKNOWN("memory of another kind");

    private final String text;

    MemoryKind(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
