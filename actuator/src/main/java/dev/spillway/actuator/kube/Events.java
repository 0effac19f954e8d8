package dev.spillway.actuator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.eviction.Notice;
import dev.spillway.model.PodRef;
import io.fabric8.kubernetes.api.model.MicroTime;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.events.v1.Event;
import io.fabric8.kubernetes.api.model.events.v1.EventBuilder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/**
 * The Kubernetes Events for a notice: on its pod, its node and its workload. A dry run's have reasons of their own. Their names
 * follow from the notice, so the API server refuses a repeat.
 */
public final class Events {
    /** The API server refuses a longer note. */
    private static final int MAX_NOTE_CHARS = 1024;

    private static final DateTimeFormatter MICRO_TIME = DateTimeFormatter.ofPattern(
                    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private static final Set<Notice.Reason> OF_NO_INCIDENT = Set.of(
            Notice.Reason.SLOW_LEAK, Notice.Reason.LIMIT_AHEAD, Notice.Reason.RESIZED, Notice.Reason.RESIZE_BLOCKED);

    private Events() {}

    /** On the pod and the node. {@code pageUrl} is where people reach `spillway ui`, or empty. */
    public static List<Event> of(Notice notice, Instant time, String pageUrl) {
        // kubectl finds a node's Events by a UID that is the node's name, as the kubelet writes them.
        Event onNode = on(
                new ObjectReferenceBuilder()
                        .withApiVersion("v1")
                        .withKind("Node")
                        .withName(notice.node())
                        .withUid(notice.node())
                        .build(),
                notice,
                time,
                pageUrl);
        PodRef pod = notice.pod();
        return pod == null
                ? List.of(onNode)
                : List.of(
                        on(
                                new ObjectReferenceBuilder()
                                        .withApiVersion("v1")
                                        .withKind("Pod")
                                        .withNamespace(pod.namespace())
                                        .withName(pod.name())
                                        .withUid(pod.uid())
                                        .build(),
                                notice,
                                time,
                                pageUrl),
                        onNode);
    }

    static Event on(ObjectReference regarding, Notice notice, Instant time, String pageUrl) {
        String message =
                (notice.dryRun() ? "[dry-run] " : "") + notice.message().replaceAll("\\P{Print}", "?");
        String ending = ending(notice, pageUrl);
        return new EventBuilder()
                .withNewMetadata()
                .withName("spillway-" + UUID.nameUUIDFromBytes((regarding.getKind() + notice).getBytes(UTF_8)))
                .withNamespace(requireNonNullElse(regarding.getNamespace(), "default"))
                .endMetadata()
                .withEventTime(new MicroTime(MICRO_TIME.format(time)))
                .withReportingController("spillway.dev/actuator")
                .withReportingInstance("actuator")
                .withType(notice.reason() == Notice.Reason.RELEASED ? "Normal" : "Warning")
                .withAction(notice.reason().action())
                .withReason((notice.dryRun() ? "DryRun" : "") + notice.reason().word())
                .withNote(message.substring(0, Math.min(message.length(), MAX_NOTE_CHARS - ending.length())) + ending)
                .withRegarding(regarding)
                .build();
    }

    /** A warning or a resize belongs to no incident, so it links to its node. */
    private static String ending(Notice notice, String pageUrl) {
        if (pageUrl.isEmpty()) {
            return " (Decision " + notice.decisionId() + ".)";
        }
        return " See " + pageUrl.replaceFirst("/$", "")
                + (OF_NO_INCIDENT.contains(notice.reason())
                        ? "/#/node?id=" + notice.node()
                        : "/#/incident?id=" + notice.decisionId());
    }
}
