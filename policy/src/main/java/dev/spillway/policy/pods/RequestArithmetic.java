package dev.spillway.policy.pods;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.QosClass;
import dev.spillway.model.Requests;
import dev.spillway.model.SpecFacts;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pod's effective requests and QoS class, as the scheduler and the kubelet work them out. */
public final class RequestArithmetic {
    public static final String RECLAIMED_MEMORY = "resource.katalyst.kubewharf.io/reclaimed_memory";
    public static final String RECLAIMED_MILLI_CPU = "resource.katalyst.kubewharf.io/reclaimed_millicpu";
    public static final String MEMORY = "memory";
    public static final String CPU = "cpu";

    private static final long DEFAULT_MEMORY_BYTES = 200 * MIB;
    private static final long DEFAULT_MILLI_CPU = 100;

    /** Far above any machine, and low enough that sums over a node cannot overflow. */
    private static final BigDecimal LARGEST = BigDecimal.valueOf(1L << 50);

    private RequestArithmetic() {}

    static Requests requests(Pod pod) {
        Stream<Container> running = Stream.concat(
                pod.getSpec().getContainers().stream(),
                pod.getSpec().getInitContainers().stream().filter(RequestArithmetic::isSidecar));
        return new Requests(
                effective(pod, MEMORY, 0),
                effective(pod, CPU, 0),
                orZero(pod.getSpec().getOverhead(), MEMORY),
                effective(pod, RECLAIMED_MEMORY, 0),
                effective(pod, RECLAIMED_MILLI_CPU, 0),
                effective(pod, RECLAIMED_MEMORY, DEFAULT_MEMORY_BYTES),
                effective(pod, RECLAIMED_MILLI_CPU, DEFAULT_MILLI_CPU),
                running.allMatch(container ->
                        request(pod, container, MEMORY, 0) > 0 || request(pod, container, RECLAIMED_MEMORY, 0) > 0));
    }

    /** The containers that run for the pod's whole life. */
    public static List<ContainerUsage> containers(Pod pod) {
        return Stream.concat(
                        pod.getSpec().getContainers().stream(),
                        pod.getSpec().getInitContainers().stream().filter(RequestArithmetic::isSidecar))
                .map(container -> new ContainerUsage(
                        requireNonNullElse(container.getName(), ""),
                        pod.getSpec().getInitContainers().contains(container),
                        request(pod, container, MEMORY, 0),
                        grantedLimit(pod, container),
                        null))
                .toList();
    }

    /** During a resize the spec holds what is asked for, and the status what is in force. */
    private static @Nullable Long grantedLimit(Pod pod, Container container) {
        Stream<ResourceRequirements> granted = Stream.ofNullable(pod.getStatus())
                .flatMap(status -> Stream.concat(
                        status.getContainerStatuses().stream(), status.getInitContainerStatuses().stream()))
                .filter(state -> Objects.equals(state.getName(), container.getName()))
                .flatMap(state -> Stream.ofNullable(state.getResources()));
        return Stream.concat(granted, Stream.ofNullable(container.getResources()))
                .flatMap(resources -> Stream.ofNullable(amount(resources.getLimits(), MEMORY)))
                .findFirst()
                .orElse(null);
    }

    /** An amount in the resource's own unit, rounded up: millicores for cpu. Null when it is not listed. */
    public static @Nullable Long amount(@Nullable Map<String, Quantity> resources, String name) {
        Quantity quantity = resources == null ? null : resources.get(name);
        if (quantity == null) {
            return null;
        }
        return quantity.getNumericalAmount()
                .movePointRight(name.equals(CPU) ? 3 : 0)
                .min(LARGEST)
                .setScale(0, RoundingMode.CEILING)
                .longValue();
    }

    static SpecFacts specFacts(Pod pod, boolean builtInOwner) {
        ResourceRequirements podLevel = requireNonNullElse(pod.getSpec().getResources(), new ResourceRequirements());
        boolean guaranteed = hasPodLevelResources(pod.getSpec())
                ? requestsItsLimit(podLevel, CPU) && orZero(podLevel.getLimits(), MEMORY) > 0
                : Stream.concat(pod.getSpec().getContainers().stream(), pod.getSpec().getInitContainers().stream())
                                .allMatch(container -> requestsItsLimit(container.getResources(), CPU))
                        && pod.getSpec().getInitContainers().stream()
                                .allMatch(init -> isSidecar(init) || requestsItsLimit(init.getResources(), MEMORY));
        return new SpecFacts(
                amount(podLevel.getRequests(), MEMORY),
                amount(podLevel.getLimits(), MEMORY),
                initPeak(pod, MEMORY, 0),
                guaranteed,
                builtInOwner);
    }

    private static boolean requestsItsLimit(@Nullable ResourceRequirements resources, String name) {
        long limit = resources == null ? 0 : orZero(resources.getLimits(), name);
        return limit > 0 && limit == orZero(requestsOf(resources), name);
    }

    private static boolean hasPodLevelResources(PodSpec spec) {
        ResourceRequirements podLevel = spec.getResources();
        return podLevel != null
                && !(podLevel.getRequests().isEmpty() && podLevel.getLimits().isEmpty());
    }

    private static long effective(Pod pod, String name, long ifOmitted) {
        long running = Stream.concat(
                        pod.getSpec().getContainers().stream(),
                        pod.getSpec().getInitContainers().stream().filter(RequestArithmetic::isSidecar))
                .mapToLong(container -> request(pod, container, name, ifOmitted))
                .sum();
        Long podLevel = amount(requestsOf(pod.getSpec().getResources()), name);
        return (podLevel != null ? podLevel : Math.max(running, initPeak(pod, name, ifOmitted)))
                + orZero(pod.getSpec().getOverhead(), name);
    }

    /** Each init container runs beside the sidecars that come before it. */
    private static long initPeak(Pod pod, String name, long ifOmitted) {
        long sidecars = 0;
        long peak = 0;
        for (Container init : pod.getSpec().getInitContainers()) {
            long request = request(pod, init, name, ifOmitted);
            peak = Math.max(peak, sidecars + request);
            sidecars += isSidecar(init) ? request : 0;
        }
        return peak;
    }

    /** A container is owed what the kubelet granted, which its status holds: the larger of what it has and was allotted. A resize may never be granted. */
    private static long request(Pod pod, Container container, String name, long ifOmitted) {
        long asked = requireNonNullElse(amount(requestsOf(container.getResources()), name), ifOmitted);
        PodStatus status = pod.getStatus();
        if (status == null) {
            return asked;
        }
        return Stream.concat(status.getContainerStatuses().stream(), status.getInitContainerStatuses().stream())
                .filter(state -> Objects.equals(state.getName(), container.getName()))
                .flatMap(state -> Stream.of(requestsOf(state.getResources()), state.getAllocatedResources()))
                .filter(granted -> amount(granted, name) != null)
                .mapToLong(granted -> orZero(granted, name))
                .max()
                .orElse(asked);
    }

    static QosClass qosClass(Pod pod) {
        String stated = pod.getStatus() == null ? null : pod.getStatus().getQosClass();
        return switch (requireNonNullElse(stated, "")) {
            case "Guaranteed" -> QosClass.GUARANTEED;
            case "Burstable" -> QosClass.BURSTABLE;
            case "BestEffort" -> QosClass.BEST_EFFORT;
            default -> computedClass(pod.getSpec());
        };
    }

    private static QosClass computedClass(PodSpec spec) {
        List<ResourceRequirements> parts = hasPodLevelResources(spec)
                ? List.of(spec.getResources())
                : Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
                        .map(container -> requireNonNullElse(container.getResources(), new ResourceRequirements()))
                        .toList();
        boolean any = false;
        boolean guaranteed = true;
        for (String name : List.of(CPU, MEMORY)) {
            long requests = parts.stream()
                    .mapToLong(part -> orZero(part.getRequests(), name))
                    .sum();
            long limits = parts.stream()
                    .mapToLong(part -> orZero(part.getLimits(), name))
                    .sum();
            any |= requests + limits > 0;
            guaranteed &= requests == limits && parts.stream().allMatch(part -> orZero(part.getLimits(), name) > 0);
        }
        if (!any) {
            return QosClass.BEST_EFFORT;
        }
        return guaranteed ? QosClass.GUARANTEED : QosClass.BURSTABLE;
    }

    private static boolean isSidecar(Container init) {
        return "Always".equals(init.getRestartPolicy());
    }

    private static Map<String, Quantity> requestsOf(@Nullable ResourceRequirements resources) {
        return resources == null ? Map.of() : resources.getRequests();
    }

    private static long orZero(@Nullable Map<String, Quantity> resources, String name) {
        return requireNonNullElse(amount(resources, name), 0L);
    }
}
