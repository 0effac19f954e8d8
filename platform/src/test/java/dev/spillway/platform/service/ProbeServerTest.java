package dev.spillway.platform.service;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class ProbeServerTest {
    @Test
    void halfSentRequestsDelayNoProbeAndAreCutOff() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (Resources open = new Resources()) {
            open.add(new ProbeServer("127.0.0.1:" + port, new Telemetry("test"), () -> true));
            Socket abandoned = open.add(send(port, "GET /healthz HT"));
            Socket slow = open.add(send(port, "GET /healthz HTTP/1.0\r\n"));

            assertThat(answer(open.add(send(port, "GET /healthz HTTP/1.0\r\n\r\n"))))
                    .endsWith("ok\n");

            slow.getOutputStream().write("\r\n".getBytes(US_ASCII));
            assertThat(answer(slow)).as("so it was still open during the probe").endsWith("ok\n");
            assertThat(answer(abandoned)).isEmpty();
        }
    }

    private static Socket send(int port, String text) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(text.getBytes(US_ASCII));
        return socket;
    }

    private static String answer(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
}
