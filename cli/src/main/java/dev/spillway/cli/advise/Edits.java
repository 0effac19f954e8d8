package dev.spillway.cli.advise;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.ContainerUsage;
import dev.spillway.model.PodFacts;
import dev.spillway.model.QosClass;
import dev.spillway.model.SpecFacts;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out the edit that brings a pod's request to a target. Only the pod's sum counts, to the scheduler, the kubelet and
 * Spillway alike, so one number changes: the pod-level request if there is one, else the main container's. Any other container may
 * have been added by a webhook, and a patch that names one of those is rejected. No request is set past its limit.
 */
final class Edits {
    /** Webhooks append their containers, but these can be put first, so that they start before the program. */
    private static final Set<String> INJECTED_FIRST =
            Set.of("istio-proxy", "linkerd-proxy", "kuma-sidecar", "consul-dataplane", "vault-agent");

    /** An edit, or the reason why there is none. */
    sealed interface Answer {}

    record Found(Edit edit) implements Answer {}

    record None(String why) implements Answer {}

    private Edits() {}

    /** {@code leastBytes} is what the pod was seen to need, and {@code targetBytes} that with a margin. Both include the overhead. */
    static Answer toReach(WorkloadUse use, long leastBytes, long targetBytes) {
        PodFacts facts = use.facts();
        SpecFacts spec = facts.spec();
        if (spec == null) {
            return new None("Its samples are from an earlier collector, and do not say where its request is set.");
        }
        if (facts.requests().reclaimedMemoryBytes() > 0) {
            return new None("It asks for reclaimed memory, so change that resource.");
        }
        long overheadBytes = facts.requests().overheadMemoryBytes();
        Optional<Edit> found = spec.podRequestBytes() != null || spec.podLimitBytes() != null
                ? Optional.of(ofPod(use, spec, targetBytes - overheadBytes))
                : mainContainer(use).map(main -> ofContainer(use, spec, main, targetBytes - overheadBytes));
        if (found.isEmpty()) {
            return new None("Every container that it has may have been added by a webhook.");
        }
        long podBytes = found.get().podBytes();
        long nowBytes = facts.requests().memoryBytes();
        if (podBytes < leastBytes || (targetBytes > nowBytes && podBytes <= nowBytes)) {
            return new None("A memory limit keeps "
                    + (found.get().container() == null
                            ? "it"
                            : "its container " + found.get().container())
                    + " from requesting that much, so set its requests and limits yourself.");
        }
        if (targetBytes < nowBytes && podBytes >= nowBytes) {
            return new None(
                    spec.initPeakBytes() + overheadBytes >= nowBytes
                            ? "An init container sets its request, and may not have been measured. Lower that one's request if it needs less."
                            : "The requests of its other containers are what is too high.");
        }
        return new Found(found.get());
    }

    private static Edit ofPod(WorkloadUse use, SpecFacts spec, long wantedBytes) {
        long limitBytes = requireNonNullElse(spec.podLimitBytes(), Long.MAX_VALUE);
        long bytes = Math.min(
                limitBytes,
                Math.max(Math.max(wantedBytes, Advice.STEP_BYTES), Math.max(runningBytes(use), spec.initPeakBytes())));
        return new Edit(
                null,
                bytes,
                bytes + use.facts().requests().overheadMemoryBytes(),
                newClass(use, spec, bytes == limitBytes));
    }

    private static Edit ofContainer(WorkloadUse use, SpecFacts spec, ContainerUsage main, long wantedBytes) {
        long othersBytes = runningBytes(use) - main.requestBytes();
        long ownBytes =
                Math.max(Advice.STEP_BYTES, use.containers().size() == 1 ? 0 : Advice.withMargin(use.peakBytes(main)));
        long bytes = Math.min(
                requireNonNullElse(main.limitBytes(), Long.MAX_VALUE), Math.max(ownBytes, wantedBytes - othersBytes));
        boolean atLimits = use.containers().stream()
                .allMatch(container -> Objects.equals(
                        container.limitBytes(), container.equals(main) ? bytes : container.requestBytes()));
        return new Edit(
                main.name(),
                bytes,
                Math.max(bytes + othersBytes, spec.initPeakBytes())
                        + use.facts().requests().overheadMemoryBytes(),
                newClass(use, spec, atLimits));
    }

    private static Optional<ContainerUsage> mainContainer(WorkloadUse use) {
        List<ContainerUsage> regular = use.containers().stream()
                .filter(container -> !container.sidecar())
                .toList();
        return regular.stream()
                .filter(container -> regular.size() == 1 || !INJECTED_FIRST.contains(container.name()))
                .findFirst();
    }

    private static long runningBytes(WorkloadUse use) {
        return use.containers().stream().mapToLong(ContainerUsage::requestBytes).sum();
    }

    private static @Nullable QosClass newClass(WorkloadUse use, SpecFacts spec, boolean atLimits) {
        QosClass after = atLimits && spec.guaranteedAtLimits() ? QosClass.GUARANTEED : QosClass.BURSTABLE;
        return after == use.facts().qosClass() ? null : after;
    }
}
