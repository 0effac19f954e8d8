package dev.spillway.collector.pods;

import dev.spillway.platform.service.RequestedWait;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/** Catches the API server's Retry-After header, which the client's exceptions drop. */
public final class RetryAfter implements Interceptor {
    private final RequestedWait wait;

    public RetryAfter(LongSupplier clockNanos) {
        wait = new RequestedWait(clockNanos);
    }

    @Override
    public void after(HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> body) {
        wait.note(response.header("Retry-After"));
    }

    public Duration remaining() {
        return wait.remaining();
    }
}
