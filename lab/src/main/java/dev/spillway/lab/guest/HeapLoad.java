package dev.spillway.lab.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;

/**
 * A guest workload: a JVM whose live data grows until its heap is full, and is then replaced at the
 * same pace. Its arguments are MIB_PER_S MIB, and it paces and counts its work as those of lab/guest/load.c do.
 */
public final class HeapLoad {
    private static final long BACKLOG_NANOS = 200_000_000;

    private HeapLoad() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path folder = Path.of("/run/lab");
        byte[][] live = new byte[Integer.parseInt(args[1])][];
        long periodNanos = TimeUnit.SECONDS.toNanos(1) / Long.parseLong(args[0]);
        try (FileChannel progress = FileChannel.open(
                folder.resolve("progress-".concat(System.getenv("NAME"))),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE)) {
            count(progress, 0);
            while (!Files.exists(folder.resolve("go"))) {
                Thread.sleep(50);
            }
            long dueNanos = System.nanoTime();
            for (int done = 0; done < Integer.MAX_VALUE; done++) {
                // A little under a MiB, so that each fills one of G1's regions.
                live[done % live.length] = new byte[(1 << 20) - 64];
                count(progress, done + 1);
                dueNanos = Math.max(dueNanos + periodNanos, System.nanoTime() - BACKLOG_NANOS);
                TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
            }
        }
    }

    private static void count(FileChannel progress, int done) throws IOException {
        progress.write(ByteBuffer.wrap(Integer.toString(done).concat("\n").getBytes(UTF_8)), 0);
    }
}
