package dev.spillway.collector;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Keeps the JVM's code in memory. Its libraries are page cache, which a starving node drops, and reading them back from a
 * thrashing disk stalls the collector. mlock would need a capability. Writing a page's own bytes over it makes the kernel
 * give this process a private copy, which only swap could take.
 *
 * <p>The same goes for the pages of its libraries' data, and of the class archive, that it has only read. Other threads may
 * write to those at any time, so they are copied by atomically adding zero.
 */
final class ResidentCode {
    /** Code that first runs later is taken then. */
    static final Duration PERIOD = Duration.ofSeconds(20);

    private static final long PRESENT = 1L << 63;
    private static final long FROM_A_FILE = 1L << 61;

    private static final Pattern LIBRARY = Pattern.compile("r[-w][-x]p .* /.*\\.(so|jsa)\\b.*");

    private ResidentCode() {}

    /** Takes the pages in use of each library, and of the class archive. */
    static void keep() {
        try (FileChannel memory =
                        FileChannel.open(Path.of("/proc/self/mem"), StandardOpenOption.READ, StandardOpenOption.WRITE);
                FileChannel pageMap = FileChannel.open(Path.of("/proc/self/pagemap"))) {
            long pageBytes = pageBytes();
            for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
                String[] fields = line.split("[- ]", 3);
                if (LIBRARY.matcher(fields[2]).matches()) {
                    long[] addresses = filePagesInUse(
                            pageMap,
                            Long.parseLong(fields[0], 16) / pageBytes,
                            Long.parseLong(fields[1], 16) / pageBytes,
                            pageBytes);
                    if (fields[2].startsWith("rw")) {
                        addZero(addresses);
                    } else {
                        rewrite(memory, addresses);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("--keep-resident is not allowed here", e);
        }
    }

    private static long[] filePagesInUse(FileChannel pageMap, long firstPage, long endPage, long pageBytes)
            throws IOException {
        ByteBuffer entries = ByteBuffer.allocate(Math.toIntExact(Long.BYTES * (endPage - firstPage)))
                .order(ByteOrder.nativeOrder());
        pageMap.read(entries, Long.BYTES * firstPage);
        return IntStream.range(0, entries.position() / Long.BYTES)
                .filter(page ->
                        (entries.getLong(Long.BYTES * page) & (PRESENT | FROM_A_FILE)) == (PRESENT | FROM_A_FILE))
                .mapToLong(page -> (firstPage + page) * pageBytes)
                .toArray();
    }

    private static void rewrite(FileChannel memory, long[] addresses) throws IOException {
        ByteBuffer one = ByteBuffer.allocate(1);
        for (long address : addresses) {
            if (memory.read(one.clear(), address) == 1) {
                memory.write(one.flip(), address);
            }
        }
    }

    /** Java 17 has no other atomic write to an address. The JVM never unmaps these, so the address stays valid. */
    private static void addZero(long[] addresses) {
        try {
            Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            Method add = unsafe.getType().getMethod("getAndAddInt", Object.class, long.class, int.class);
            for (long address : addresses) {
                add.invoke(unsafe.get(null), null, address, 0);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("--keep-resident does not work on this Java", e);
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
