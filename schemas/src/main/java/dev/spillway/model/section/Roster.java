package dev.spillway.model.section;

import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The facts and forms of one section's pods, by row. A ranker keeps those of half a million pods, so UIDs and names are
 * in one string, and replicas share the rest.
 */
final class Roster {
    static final Roster EMPTY = new Roster(List.of(), List.of(), List.of());

    private final String names;

    /** Where each row's UID begins in {@code names}, then its name; and last, the end. */
    private final int[] starts;

    private final List<PodFacts> nameless;
    private final List<PodSample> forms;

    Roster(List<PodSample> pods, List<PodFacts> nameless, List<PodSample> forms) {
        StringBuilder text = new StringBuilder(64 * pods.size());
        starts = new int[2 * pods.size() + 1];
        for (int row = 0; row < pods.size(); row++) {
            starts[2 * row + 1] = text.append(pods.get(row).facts().uid()).length();
            starts[2 * row + 2] = text.append(pods.get(row).facts().name()).length();
        }
        names = text.toString();
        this.nameless = List.copyOf(nameless);
        this.forms = List.copyOf(forms);
    }

    int size() {
        return forms.size();
    }

    String uid(int row) {
        return names.substring(starts[2 * row], starts[2 * row + 1]);
    }

    PodFacts facts(int row) {
        PodFacts pod = nameless.get(row);
        return copy(pod, uid(row), names.substring(starts[2 * row + 1], starts[2 * row + 2]));
    }

    PodFacts nameless(int row) {
        return nameless.get(row);
    }

    PodSample form(int row) {
        return forms.get(row);
    }

    /** Facts that differ, as those of a StatefulSet's pods do, still share their parts. */
    static PodFacts nameless(PodFacts pod) {
        return Canonical.of(
                copy(pod, "", ""),
                own -> new PodFacts(
                        "",
                        Canonical.of(own.namespace()),
                        "",
                        own.ownerKind() == null ? null : Canonical.of(own.ownerKind()),
                        own.ownerName() == null ? null : Canonical.of(own.ownerName()),
                        own.priority(),
                        own.qosClass(),
                        own.qosLevel(),
                        Canonical.of(own.requests()),
                        own.graceSeconds(),
                        own.deletionGraceSeconds(),
                        own.localStorage(),
                        Canonical.of(own.labels(), Roster::withSharedStrings),
                        Canonical.of(own.annotations(), Roster::withSharedStrings),
                        own.devices(),
                        own.spec() == null ? null : Canonical.of(own.spec())));
    }

    private static Map<String, String> withSharedStrings(Map<String, String> entries) {
        Map<String, String> shared = new HashMap<>();
        entries.forEach((key, value) -> shared.put(Canonical.of(key), Canonical.of(value)));
        return Map.copyOf(shared);
    }

    private static PodFacts copy(PodFacts pod, String uid, String name) {
        return new PodFacts(
                uid,
                pod.namespace(),
                name,
                pod.ownerKind(),
                pod.ownerName(),
                pod.priority(),
                pod.qosClass(),
                pod.qosLevel(),
                pod.requests(),
                pod.graceSeconds(),
                pod.deletionGraceSeconds(),
                pod.localStorage(),
                pod.labels(),
                pod.annotations(),
                pod.devices(),
                pod.spec());
    }
}
