package dev.spillway.collector.remedy;

import dev.spillway.collector.fence.FenceLoop;
import dev.spillway.collector.pods.RetryAfter;
import dev.spillway.model.Order;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.orders.OrderMaps;
import dev.spillway.policy.pause.Pause;
import dev.spillway.policy.pause.Releases;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a node is told through the API server: its orders to move pods, the pause, and releases by hand. */
public record Instructions(MapWatch<List<Order>> orders, MapWatch<Optional<Pause>> pause, MapWatch<Releases> releases)
        implements AutoCloseable {

    public static Instructions watch(
            KubernetesClient client, RetryAfter retryAfter, String namespace, String node, Telemetry telemetry) {
        return new Instructions(
                new MapWatch<>(client, retryAfter, namespace, OrderMaps.name(node), OrderMaps::read, telemetry),
                new MapWatch<>(client, retryAfter, namespace, Pause.NAME, Pause::read, telemetry),
                new MapWatch<>(client, retryAfter, namespace, Releases.NAME, Releases::read, telemetry));
    }

    /** Nothing until both have been read once. */
    Optional<FenceLoop.Switches> switches() {
        return pause.get()
                .flatMap(set -> releases.get()
                        .map(released -> new FenceLoop.Switches(
                                set.filter(own -> own.inForceAt(Instant.now())).isPresent(), released)));
    }

    @Override
    public void close() {
        Stream.of(orders, pause, releases).forEach(MapWatch::close);
    }
}
