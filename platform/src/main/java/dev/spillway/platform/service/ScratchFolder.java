package dev.spillway.platform.service;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.file.PathUtils;

/** A temporary folder that is deleted when it is closed, or when the process is told to stop. */
public final class ScratchFolder implements AutoCloseable {
    private static final Set<ScratchFolder> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(ScratchFolder::close), "scratch"));
    }

    private final Path path;
    private volatile boolean closed;

    public ScratchFolder(String prefix) throws IOException {
        path = Files.createTempDirectory(prefix);
        OPEN.add(this);
    }

    public Path path() {
        return path;
    }

    /** Opens a file in it. None is made during or after the deletion, so none brings the folder back. */
    public synchronized OutputStream create(Path file) throws IOException {
        requireOpen();
        PathUtils.createParentDirectories(file);
        return Files.newOutputStream(file);
    }

    public void requireOpen() {
        if (closed) {
            throw new IllegalStateException("stopped");
        }
    }

    @Override
    public void close() {
        closed = true;
        synchronized (this) {
            try {
                if (Files.exists(path)) {
                    PathUtils.deleteDirectory(path);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                OPEN.remove(this);
            }
        }
    }
}
