package dev.spillway.cli.ui;

import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.Span;
import dev.spillway.platform.service.Resources;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PageServerTest {
    private static final Resources RESOURCES = new Resources();
    private static int port;

    @BeforeAll
    static void serve() throws IOException {
        UiPipeline pipeline =
                RESOURCES.add(UiPipeline.ofStored(RESOURCES.add(new Bundle(BUNDLE)), Span.ALL, "a bundle"));
        port = URI.create(RESOURCES
                        .add(new PageServer("127.0.0.1:0", Set.of("spillway.example"), pipeline))
                        .url())
                .getPort();
    }

    @AfterAll
    static void stop() {
        RESOURCES.close();
    }

    private static String ask(String request, String host) throws IOException {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET /, localhost:8480, 200",
        "GET /api/fleet, Spillway.example, 200",
        "GET /api/fleet, other.example, 403",
        "GET /, localhost.other.example, 403",
        "POST /api/fleet, localhost, 405",
        "GET /page.css, localhost, 404",
        "GET /api/fleet?q=%zz, localhost, 400"
    })
    void itOnlyReadsAndOnlyForItsOwnNames(String request, String host, int status) throws IOException {
        assertThat(ask(request, host)).startsWith("HTTP/1.1 " + status);
    }

    @Test
    void thePageMayRunOnlyItsOwnScripts() throws IOException {
        assertThat(ask("GET /", "localhost").lines().filter(line -> line.startsWith("Content-security-policy")))
                .singleElement()
                .asString()
                .contains("default-src 'none'", "script-src 'sha256-", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void anyDecisionOfAnIncidentFindsItAndAnUnknownOneFindsNothing() throws IOException {
        assertThat(ask("GET /api/incident?id=bf91feb4dc0d2b5a", "localhost"))
                .contains("lab/leaker left too little memory");
        assertThat(ask("GET /api/incident?id=other", "localhost")).endsWith("\"view\":null}");
    }

    @Test
    void anAddressThatIsTakenIsRefused() {
        assertRefused(spillway("ui", "--bundle", BUNDLE, "--http=127.0.0.1:" + port), "cannot listen on --http");
    }
}
