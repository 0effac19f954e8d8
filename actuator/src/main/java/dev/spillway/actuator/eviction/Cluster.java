package dev.spillway.actuator.eviction;

import dev.spillway.actuator.placement.Demand;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodRef;
import dev.spillway.model.Result;
import dev.spillway.policy.Share;
import dev.spillway.policy.pods.Facts;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the actuator reads of a cluster or does to it. It cannot delete a pod. */
public interface Cluster {
    /**
     * A pod as it is now.
     *
     * @param disruption the reason in its DisruptionTarget condition, where that is true
     * @param fate how it ended; null while it runs, or if it was deleted
     * @param endMillis when the last of its containers ended, where its status says
     * @param limited by name, its containers that have a memory limit
     */
    record LivePod(
            Demand demand,
            @Nullable String node,
            @Nullable Long startMillis,
            @Nullable String disruption,
            @Nullable Result fate,
            @Nullable Long endMillis,
            Map<String, LiveContainer> limited) {
        public static LivePod of(Pod pod) {
            String start = pod.getStatus() == null ? null : pod.getStatus().getStartTime();
            return new LivePod(
                    Demand.of(pod),
                    pod.getSpec().getNodeName(),
                    start == null ? null : Instant.parse(start).toEpochMilli(),
                    pod.getStatus() == null
                            ? null
                            : pod.getStatus().getConditions().stream()
                                    .filter(condition -> "DisruptionTarget".equals(condition.getType())
                                            && "True".equals(condition.getStatus()))
                                    .map(PodCondition::getReason)
                                    .filter(Objects::nonNull)
                                    .findFirst()
                                    .orElse(null),
                    fateOf(pod),
                    endOf(pod),
                    LiveContainer.allOf(pod));
        }

        private static @Nullable Long endOf(Pod pod) {
            return Stream.ofNullable(pod.getStatus())
                    .flatMap(status -> status.getContainerStatuses().stream())
                    .flatMap(container -> Optional.ofNullable(container.getState())
                            .map(ContainerState::getTerminated)
                            .map(ContainerStateTerminated::getFinishedAt)
                            .stream())
                    .map(time -> Instant.parse(time).toEpochMilli())
                    .max(Long::compare)
                    .orElse(null);
        }

        private static @Nullable Result fateOf(Pod pod) {
            if (!Facts.isFinished(pod)) {
                return null;
            }
            if ("Evicted".equals(pod.getStatus().getReason())) {
                return Result.EVICTED_BY_KUBELET;
            }
            return pod.getMetadata().getDeletionTimestamp() == null ? Result.EXITED : null;
        }

        public PodFacts facts() {
            return demand.facts();
        }
    }

    /** What came of an eviction request. */
    record Answer(Result result, String detail, Duration retryAfter) {
        public Answer(Result result, String detail) {
            this(result, detail, Duration.ZERO);
        }
    }

    /** A read failed. */
    final class UnreadableException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final boolean forbidden;

        public UnreadableException(String message, boolean forbidden) {
            super(message);
            this.forbidden = forbidden;
        }

        Result result() {
            return forbidden ? Result.FORBIDDEN : Result.API_UNAVAILABLE;
        }
    }

    /** Read afresh, never from a cache. */
    Optional<LivePod> pod(String namespace, String name);

    /** Read afresh. A node that does not exist has no labels. */
    Map<String, String> nodeLabels(String node);

    /** Why evictions are paused, if they are. Never throws: unreadable means paused. */
    Optional<String> pause();

    /** One request, with the UID as its precondition. Never throws: no answer is UNKNOWN. */
    Answer evict(PodRef pod, long graceSeconds, boolean dryRun, String decisionId);

    /** One request, with the UID and the container's present limit as its preconditions. Never throws: no answer is UNKNOWN. */
    default Answer resize(PodFacts pod, LiveContainer container, long limitBytes, boolean dryRun) {
        return new Answer(Result.RESIZE_INFEASIBLE, "this cluster has no kubelets");
    }

    OrderBoard orders();

    /** May be a little out of date. */
    Collection<NodeView> nodes();

    /** Leaves an Event on the node, and on the pod if there is one. Best effort. The same notice again changes nothing. */
    void announce(Notice notice);

    /**
     * Taints that pod's node, so that its replacement goes elsewhere. The taint is lifted once the replacement is bound
     * or fits nowhere, at that time, or after the result is run. Best effort, and it waits a second at most.
     */
    Runnable taint(LivePod leaving, long untilMillis, Share maxShare);
}
