package dev.spillway.policy;

import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.QosClass;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.Sample;
import java.util.List;
import java.util.Optional;

/** The effective policy for one node. Component names are the keys of the policy file; docs/policy.md explains each. */
public record Policy(
        boolean includeDeviceMemory,
        Rules.Freshness freshness,
        Amount reserve,
        Amount kubeletEvictionThreshold,
        Rules.Stuck stuck,
        Rules.RunningOut runningOut,
        Rules.Thrashing thrashing,

        Rules.SlowLeak slowLeak,

        OwnLimit ownLimit,
        Rules.Victims victims,
        KatalystRules katalyst,
        Protections protections,
        GraceCaps grace,
        Guards.Budgets budgets,
        Guards.WorkloadBackoff workloadBackoff,
        Guards.Breaker breaker,
        Guards.Enforcement enforcement,
        Guards.Tainting taint,
        Guards.NodeFit nodeFit,
        Remedies remedies,
        List<String> numaAnnotationNamespaces) {
    private static final long WHOLE_CPU_MILLIS = 1000;
    private static final double LARGEST_RESERVE_SHARE = 0.5;

    public Policy {
        InvalidValueException.require(
                !reserve.isZero() && reserve.share() <= LARGEST_RESERVE_SHARE,
                "reserve",
                "must be above 0, and at most 50%");
        Protections.requireNamespaces(numaAnnotationNamespaces, "numaAnnotationNamespaces");
    }

    /** True when a pod of that namespace may claim a NUMA binding by annotation. */
    public boolean believesNumaAnnotation(String namespace) {
        return numaAnnotationNamespaces.contains(namespace);
    }

    /** Any tenant can write an annotation, and a binding gives a pod a claim against its neighbours. */
    public Sample withBelievedBindings(Sample sample) {
        List<PodSample> pods = sample.pods();
        return pods == null || pods.stream().allMatch(pod -> pod.unannotated() == null)
                ? sample
                : sample.withPods(pods.stream()
                        .map(pod -> believesNumaAnnotation(pod.facts().namespace()) ? pod : pod.asUnannotated())
                        .toList());
    }

    /** Why that pod may not get that remedy, if so. The ranker, the actuator and the collector each ask for themselves. */
    public Optional<String> objectionTo(RemedyKind kind, PodFacts pod) {
        if (!remedies.enables(kind)) {
            return Optional.of("the policy has remedies." + kind.word() + " switched off");
        }
        String annotation = kind == RemedyKind.HOLD ? Annotations.HOLD : Annotations.MOVE;
        // As with every opt-out, a value that is not understood leaves the pod alone.
        if (!pod.annotations().getOrDefault(annotation, "true").strip().equalsIgnoreCase("true")) {
            return Optional.of("annotation " + annotation);
        }
        return protections
                .of(pod)
                .filter(protection -> kind == RemedyKind.MOVE || protection.forbidsFences())
                .map(Protection::text)
                .or(() -> kind == RemedyKind.MOVE ? tieToItsNumaNodes(pod) : Optional.empty());
    }

    /**
     * A move shrinks a process's interleave or bind mask, and the kernel never gives it back. Only a process that may trace the pod
     * can see whether it has one, so its owner has to say.
     */
    public static Optional<String> lackOfConsentToMove(PodFacts pod) {
        return pod.annotations().containsKey(Annotations.MOVE)
                ? Optional.empty()
                : Optional.of("its owner has not allowed it with the annotation " + Annotations.MOVE + ": \"true\"");
    }

    private static Optional<String> tieToItsNumaNodes(PodFacts pod) {
        if (pod.annotations().containsKey(Annotations.NUMA_NODES)
                || "true".equals(pod.annotations().get(Annotations.NUMA_BINDING))) {
            return Optional.of("its memory is bound by annotation");
        }
        if (pod.qosClass() == QosClass.GUARANTEED && pod.requests().milliCpu() >= WHOLE_CPU_MILLIS) {
            return Optional.of("it is Guaranteed, and may have exclusive CPUs");
        }
        return pod.devices() ? Optional.of("it has a device or hugepages") : Optional.empty();
    }
}
