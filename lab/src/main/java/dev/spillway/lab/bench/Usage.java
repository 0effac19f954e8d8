package dev.spillway.lab.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** What a process has used, as the kernel counts it. */
final class Usage {
    private static final double TICKS_PER_SECOND = 100;

    private Usage() {}

    /** Its own and its finished children's. */
    static double cpuSeconds(long pid) {
        String stat = read(pid, "stat");
        return Arrays.stream(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1), 11, 15)
                        .mapToDouble(Double::parseDouble)
                        .sum()
                / TICKS_PER_SECOND;
    }

    static double rssBytes(long pid) {
        return 1024 * Double.parseDouble(read(pid, "status").replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    }

    static double peakRssBytes(long pid) {
        return 1024 * Double.parseDouble(read(pid, "status").replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
    }

    private static String read(long pid, String file) {
        try {
            return Files.readString(Path.of("/proc/" + pid, file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
