package dev.spillway.platform.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.spillway.model.BadInputException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.List;
import java.util.function.BooleanSupplier;
import reactor.core.scheduler.Scheduler;

/** Serves /healthz, /readyz and /metrics. A failed probe answers 503 with its reasons. */
public final class ProbeServer implements AutoCloseable {
    /** The JDK's server reads a request on the thread that answers it, so each slow client takes one until it is cut off. */
    private static final int MAX_THREADS = 32;

    static {
        // In seconds. The JDK has no other way to set these.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
    }

    private final Scheduler threads = Threads.blocking("http", MAX_THREADS);
    private final HttpServer server;

    public ProbeServer(String address, Telemetry telemetry, BooleanSupplier started) throws IOException {
        int colon = address.lastIndexOf(':');
        try {
            server = HttpServer.create(
                    new InetSocketAddress(
                            address.substring(0, Math.max(0, colon)), Integer.parseInt(address.substring(colon + 1))),
                    16);
        } catch (IllegalArgumentException | SocketException e) {
            throw new BadInputException("cannot listen on --http " + address + " (HOST:PORT): " + e.getMessage(), e);
        }
        server.createContext("/healthz", exchange -> probe(exchange, telemetry.notAlive()));
        server.createContext(
                "/readyz",
                exchange -> probe(exchange, started.getAsBoolean() ? telemetry.notReady() : List.of("starting")));
        server.createContext("/metrics", exchange -> answer(exchange, 200, telemetry.scrape()));
        server.setExecutor(threads::schedule);
        server.start();
    }

    private static void probe(HttpExchange exchange, List<String> problems) throws IOException {
        answer(
                exchange,
                problems.isEmpty() ? 200 : 503,
                (problems.isEmpty() ? "ok" : String.join("\n", problems)) + "\n");
    }

    private static void answer(HttpExchange exchange, int status, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.dispose();
    }
}
