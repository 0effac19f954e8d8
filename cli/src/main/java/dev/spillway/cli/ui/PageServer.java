package dev.spillway.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.spillway.model.BadInputException;
import dev.spillway.platform.service.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.Scheduler;

/**
 * Serves the page at /, and each view at /api/VIEW. A request with {@code after=VERSION} waits, without a thread, until there is
 * news. A browser asks again only when it has drawn the last answer, so one that stops reading is sent nothing more.
 */
public final class PageServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PageServer.class);
    private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);
    private static final int MAX_THREADS = 16;
    private static final int MAX_WAITING = 500;

    static {
        // The JDK has no other way to set these. The times are in seconds.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    }

    private final Scheduler threads = Threads.blocking("page", MAX_THREADS);
    private final AtomicLong waiting = new AtomicLong();
    private final byte[] page = Page.served();
    private final Set<String> hosts = new HashSet<>(LOOPBACK);
    private final UiPipeline pipeline;
    private final HttpServer server;
    private final String host;

    /** It answers to loopback's names, the address's host and {@code moreHosts}. Any other name could be another site's, pointed at this machine. */
    public PageServer(String address, Set<String> moreHosts, UiPipeline pipeline) throws IOException {
        this.pipeline = pipeline;
        int colon = address.lastIndexOf(':');
        host = colon <= 0 ? "127.0.0.1" : address.substring(0, colon);
        try {
            server = HttpServer.create(new InetSocketAddress(host, Integer.parseInt(address.substring(colon + 1))), 64);
        } catch (IllegalArgumentException | SocketException e) {
            throw new BadInputException("cannot listen on --http " + address + " (HOST:PORT): " + e.getMessage(), e);
        }
        Stream.concat(Stream.of(host), moreHosts.stream()).forEach(name -> hosts.add(name.toLowerCase(Locale.ROOT)));
        server.createContext("/", this::handle);
        server.setExecutor(threads::schedule);
        server.start();
    }

    public String url() {
        return "http://" + host + ":" + server.getAddress().getPort() + "/";
    }

    private void handle(HttpExchange exchange) throws IOException {
        String asked = requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), "");
        String path = requireNonNullElse(exchange.getRequestURI().getPath(), "");
        if (!hosts.contains(asked.replaceFirst(":\\d+$", "").toLowerCase(Locale.ROOT))) {
            refuse(exchange, 403, "This host's name is not allowed. Start spillway ui with --allow-host NAME.");
        } else if (!exchange.getRequestMethod().equals("GET")) {
            exchange.getResponseHeaders().set("Allow", "GET");
            refuse(exchange, 405, "The page is read-only.");
        } else if (path.equals("/")) {
            send(exchange, 200, "text/html", page);
        } else if (path.startsWith("/api/")) {
            view(exchange, path.substring("/api/".length()));
        } else {
            refuse(exchange, 404, "There is no such page.");
        }
    }

    private void view(HttpExchange exchange, String view) throws IOException {
        Map<String, String> given = new HashMap<>();
        for (String pair :
                requireNonNullElse(exchange.getRequestURI().getRawQuery(), "").split("&", -1)) {
            String[] parts = pair.split("=", 2);
            given.put(parts[0], parts.length < 2 ? "" : URLDecoder.decode(parts[1], UTF_8));
        }
        Function<String, String> value = name -> given.getOrDefault(name, "");
        Query query = new Query(
                view,
                value.apply("id"),
                value.apply("namespace"),
                value.apply("pool"),
                value.apply("q").strip(),
                value.apply("pod"));
        if (waiting.incrementAndGet() > MAX_WAITING) {
            waiting.decrementAndGet();
            refuse(exchange, 503, "Too many pages are open.");
            return;
        }
        pipeline.changeFrom(value.apply("after").matches("\\d{1,18}") ? Long.parseLong(value.apply("after")) : -1)
                .take(LONGEST_WAIT, Threads.timers())
                .then(Threads.call(threads, () -> {
                    send(exchange, 200, "application/json", Page.JSON.writeValueAsBytes(pipeline.answer(query)));
                    return true;
                }))
                .doFinally(signal -> {
                    waiting.decrementAndGet();
                    exchange.close();
                })
                .subscribe(sent -> {}, failure -> {
                    if (!(failure instanceof IOException)) {
                        LOG.warn("Could not build a view", failure);
                    }
                });
    }

    private static void refuse(HttpExchange exchange, int status, String why) throws IOException {
        send(exchange, status, "text/plain", (why + "\n").getBytes(UTF_8));
    }

    /** Compressed, an answer fits in the kernel's buffers, so no thread waits for a browser to read it. */
    private static void send(HttpExchange exchange, int status, String type, byte[] content) throws IOException {
        try (exchange) {
            byte[] body = content;
            if (requireNonNullElse(exchange.getRequestHeaders().getFirst("Accept-Encoding"), "")
                    .contains("gzip")) {
                ByteArrayOutputStream packed = new ByteArrayOutputStream();
                try (OutputStream out = new GZIPOutputStream(packed)) {
                    out.write(content);
                }
                body = packed.toByteArray();
                exchange.getResponseHeaders().set("Content-Encoding", "gzip");
            }
            Map.of(
                            "Content-Type",
                            type + "; charset=utf-8",
                            "Content-Security-Policy",
                            Page.SERVED_POLICY,
                            "X-Content-Type-Options",
                            "nosniff",
                            "Cross-Origin-Resource-Policy",
                            "same-origin",
                            "Referrer-Policy",
                            "no-referrer",
                            "Cache-Control",
                            "no-store")
                    .forEach(exchange.getResponseHeaders()::set);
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
