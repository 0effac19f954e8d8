package dev.spillway.collector;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/**
 * Keeps the JVM's code in memory. Its libraries are page cache, which a starving node drops, and reading them back from a
 * thrashing disk stalls the collector. mlock would need a capability. Writing a page's own bytes over it makes the kernel
 * give this process a private copy, which only swap could take.
 */
final class ResidentCode {
    /** Code that first runs later is taken then. */
    static final Duration PERIOD = Duration.ofSeconds(20);

    private static final long PRESENT = 1L << 63;
    private static final long FROM_A_FILE = 1L << 61;

    private ResidentCode() {}

    /** Takes the pages in use of each private, read-only mapping of a file. Nothing else writes to those. */
    static void keep() {
        try (FileChannel memory =
                        FileChannel.open(Path.of("/proc/self/mem"), StandardOpenOption.READ, StandardOpenOption.WRITE);
                FileChannel pageMap = FileChannel.open(Path.of("/proc/self/pagemap"))) {
            long pageBytes = pageBytes();
            for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
                String[] fields = line.split("[- ]", 3);
                if (line.contains(" /") && (fields[2].startsWith("r--p") || fields[2].startsWith("r-xp"))) {
                    keep(
                            memory,
                            pageMap,
                            Long.parseLong(fields[0], 16) / pageBytes,
                            Long.parseLong(fields[1], 16) / pageBytes,
                            pageBytes);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("--keep-resident is not allowed here", e);
        }
    }

    private static void keep(FileChannel memory, FileChannel pageMap, long firstPage, long endPage, long pageBytes)
            throws IOException {
        ByteBuffer entries = ByteBuffer.allocate(Math.toIntExact(Long.BYTES * (endPage - firstPage)))
                .order(ByteOrder.nativeOrder());
        pageMap.read(entries, Long.BYTES * firstPage);
        ByteBuffer one = ByteBuffer.allocate(1);
        for (int page = 0; page < entries.position() / Long.BYTES; page++) {
            long address = (firstPage + page) * pageBytes;
            if ((entries.getLong(Long.BYTES * page) & (PRESENT | FROM_A_FILE)) == (PRESENT | FROM_A_FILE)
                    && memory.read(one.clear(), address) == 1) {
                memory.write(one.flip(), address);
            }
        }
    }

    private static long pageBytes() throws IOException {
        try (var lines = Files.lines(Path.of("/proc/self/smaps"))) {
            return 1024
                    * Long.parseLong(lines.filter(line -> line.startsWith("KernelPageSize:"))
                            .findFirst()
                            .orElseThrow()
                            .replaceAll("\\D", ""));
        }
    }
}
