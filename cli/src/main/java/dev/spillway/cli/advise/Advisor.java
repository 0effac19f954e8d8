package dev.spillway.cli.advise;

import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.Logged;
import dev.spillway.model.PodRef;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The advice of `spillway advise`, for callers that know a workload as its pods' direct owner. */
public final class Advisor {
    /** {@code patch} is a command to paste, or else JSON to merge into a manifest. */
    public record Suggestion(
            String change,
            String text,
            long peakBytes,
            long seenSeconds,
            boolean littleData,
            @Nullable String patch) {}

    private final Survey survey;
    private final Map<String, Workload> workloads = new HashMap<>();

    /** Of the workloads in those namespaces, or with none, in all. */
    public Advisor(Set<String> namespaces) {
        survey = new Survey(namespaces);
    }

    public void add(Logged<Sample> logged) {
        survey.add(logged);
        for (PodSample pod : requireNonNullElse(logged.value().pods(), List.<PodSample>of())) {
            workloads.computeIfAbsent(
                    keyOf(pod.facts().ref()),
                    key -> Workload.of(pod.facts(), logged.value().node()));
        }
    }

    /** As in shop/Deployment/cart. */
    public static String keyOf(PodRef pod) {
        return pod.namespace() + "/" + pod.workload();
    }

    /** By {@link #keyOf}, for the workloads that should change something. */
    public Map<String, Suggestion> suggestions() {
        Map<Workload, Suggestion> found = new HashMap<>();
        for (Advice advice : survey.advice()) {
            JsonNode patch = advice.patch();
            found.put(
                    new Workload(advice.namespace(), advice.kind(), advice.name()),
                    new Suggestion(
                            advice.change().name(),
                            advice.advice(),
                            advice.peakBytes(),
                            advice.seenSeconds(),
                            advice.littleData(),
                            advice.command() != null || patch == null ? advice.command() : patch.toString()));
        }
        Map<String, Suggestion> byKey = new HashMap<>();
        workloads.forEach((key, workload) ->
                Optional.ofNullable(found.get(workload)).ifPresent(suggestion -> byKey.put(key, suggestion)));
        return byKey;
    }
}
