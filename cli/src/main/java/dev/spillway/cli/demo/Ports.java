package dev.spillway.cli.demo;

import dev.spillway.model.BadInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Loopback ports for servers that bind later. The kernel may offer the same free port twice, or give it to a client in
 * the meantime, so these are drawn from under its range, and none is drawn twice.
 */
public final class Ports {
    private static final int FIRST = 20_000;
    private static final int END = 30_000;
    private static final int MAX_DRAWS = 1_000;
    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

    private Ports() {}

    public static int free() {
        return ThreadLocalRandom.current()
                .ints(MAX_DRAWS, FIRST, END)
                .filter(port -> GIVEN.add(port) && isFree(port))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("found no free port from " + FIRST + " to " + END));
    }

    /** That port, if it is free. */
    static int claim(int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        } catch (IOException | IllegalArgumentException e) {
            throw new BadInputException("cannot listen on port " + port + ": " + e.getMessage(), e);
        }
        GIVEN.add(port);
        return port;
    }

    private static boolean isFree(int port) {
        try {
            return claim(port) == port;
        } catch (BadInputException taken) {
            return false;
        }
    }
}
