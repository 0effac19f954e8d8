package dev.spillway.actuator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.actuator.eviction.Notice;
import dev.spillway.model.PodRef;
import io.fabric8.kubernetes.api.model.MicroTime;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.api.model.events.v1.Event;
import io.fabric8.kubernetes.api.model.events.v1.EventBuilder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The Kubernetes Events for a notice: one on its pod, and one on its node. A dry run's have reasons of their own. Their names follow from the notice, so the API server refuses a repeat. */
public final class Events {
    private static final int MAX_NOTE_CHARS = 900;
    private static final DateTimeFormatter MICRO_TIME = DateTimeFormatter.ofPattern(
                    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Events() {}

    public static List<Event> of(Notice notice, Instant time) {
        // kubectl finds a node's Events by a UID that is the node's name, as the kubelet writes them.
        Event onNode = event(
                notice,
                time,
                "default",
                new ObjectReferenceBuilder()
                        .withKind("Node")
                        .withName(notice.node())
                        .withUid(notice.node()));
        PodRef pod = notice.pod();
        return pod == null
                ? List.of(onNode)
                : List.of(
                        event(
                                notice,
                                time,
                                pod.namespace(),
                                new ObjectReferenceBuilder()
                                        .withKind("Pod")
                                        .withNamespace(pod.namespace())
                                        .withName(pod.name())
                                        .withUid(pod.uid())),
                        onNode);
    }

    private static Event event(Notice notice, Instant time, String namespace, ObjectReferenceBuilder regarding) {
        String message =
                (notice.dryRun() ? "[dry-run] " : "") + notice.message().replaceAll("\\P{Print}", "?");
        return new EventBuilder()
                .withNewMetadata()
                .withName("spillway-" + UUID.nameUUIDFromBytes((regarding.getKind() + notice).getBytes(UTF_8)))
                .withNamespace(namespace)
                .endMetadata()
                .withEventTime(new MicroTime(MICRO_TIME.format(time)))
                .withReportingController("spillway.dev/actuator")
                .withReportingInstance("actuator")
                .withType(notice.reason() == Notice.Reason.RELEASED ? "Normal" : "Warning")
                .withAction(notice.reason().action())
                .withReason((notice.dryRun() ? "DryRun" : "") + notice.reason().word())
                .withNote(message.substring(0, Math.min(message.length(), MAX_NOTE_CHARS)) + " See `spillway explain "
                        + notice.decisionId() + "`.")
                .withRegarding(regarding.withApiVersion("v1").build())
                .build();
    }
}
