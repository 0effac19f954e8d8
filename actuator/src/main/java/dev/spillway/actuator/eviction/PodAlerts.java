package dev.spillway.actuator.eviction;

import static java.util.Objects.requireNonNull;

import dev.spillway.model.PodRef;
import dev.spillway.platform.service.Telemetry;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * When each workload was last held, evicted, refused or killed on each node, as series that alerts can route to its team. Tenants
 * choose these names, so each kind keeps only its latest {@link #MAX_SERIES}, and a flood of holds hides no eviction.
 */
public final class PodAlerts {
    static final int MAX_SERIES = 250;

    /** A kind, a slash and a name, at their longest. */
    private static final int MAX_WORKLOAD_CHARS = 63 + 1 + 253;

    /** What happened to a pod. */
    public enum What {
        HOLD,
        EVICTION,
        REFUSAL,
        KILL
    }

    private record Series(AtomicLong timeMillis, Runnable end) {}

    private final Telemetry telemetry;
    private final Map<What, Map<List<String>, Series>> kept = new EnumMap<>(What.class);

    public PodAlerts(Telemetry telemetry) {
        this.telemetry = telemetry;
    }

    /** {@code cause} is the rule that fired, or for a refusal, its result. The pod is null where the kernel does not say whom it killed. */
    public synchronized void add(What what, String node, @Nullable PodRef pod, String cause, long timeMillis) {
        Map<List<String>, Series> ofKind = kept.computeIfAbsent(what, first -> new LinkedHashMap<>(16, 0.75f, true));
        List<String> tags = List.of(
                "event",
                what.name(),
                "pod_node",
                node,
                "pod_namespace",
                pod == null ? "(none)" : pod.namespace(),
                "workload",
                pod == null ? "(none)" : StringUtils.abbreviate(pod.workload(), MAX_WORKLOAD_CHARS),
                "cause",
                cause);
        ofKind.computeIfAbsent(tags, this::begin).timeMillis().accumulateAndGet(timeMillis, Math::max);
        if (ofKind.size() > MAX_SERIES) {
            requireNonNull(ofKind.remove(ofKind.keySet().iterator().next()))
                    .end()
                    .run();
        }
    }

    private Series begin(List<String> tags) {
        AtomicLong timeMillis = new AtomicLong();
        return new Series(
                timeMillis,
                telemetry.passingGauge(
                        "actuator.pod.event.timestamp.seconds",
                        "When a pod of that workload was last held, evicted, refused or killed on that node.",
                        () -> (double) timeMillis.get() / 1e3,
                        tags.toArray(String[]::new)));
    }
}
