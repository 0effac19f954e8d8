package dev.spillway.cli.ui;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.cli.status.Outlook;
import dev.spillway.fences.Fence;
import dev.spillway.fences.Fences;
import dev.spillway.model.Hold;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.model.Support;
import dev.spillway.model.section.SectionChain;
import dev.spillway.policy.PolicySet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one node last reported. */
final class NodeNow {
    /** A collector publishes at least every few seconds. */
    private static final long SILENT_AFTER_MILLIS = 15_000;

    private final String name;
    private final Outlook outlook = new Outlook();
    private SectionChain chain = SectionChain.NONE;
    private List<ScopeBar> scopes = List.of();
    private List<PodUse> pods = List.of();
    private List<Hold> holds = List.of();
    private Support fencing = Support.UNKNOWN;
    private @Nullable String pool;
    private int partition = -1;
    private long lastMillis;
    private long sizeBytes;

    NodeNow(String name) {
        this.name = name;
    }

    /** Takes its samples in order, and returns each with its pod section whole. */
    Logged<Sample> add(Logged<Sample> logged, PolicySet policies) {
        SectionChain.Step step = chain.with(logged);
        chain = step.chain();
        Sample sample = step.sample().value();
        heardAt(logged.timeMillis());
        partition = logged.partition();
        outlook.add(sample);
        holds = sample.holds().stream().filter(hold -> hold.end() == null).toList();
        RemedySupport support = sample.remedies();
        fencing = support == null ? fencing : support.hold();
        if (sample.pods() != null) {
            Map<String, String> labels = labelsOf(sample);
            PolicySet.Pool match = policies.poolOf(labels);
            pool = match == null ? null : match.name();
            sizeBytes = sample.machine().totalBytes();
            Fences fences = Fences.of(sample, policies.forNode(labels));
            scopes = ScopeBar.of(fences);
            pods = uses(fences);
        }
        return step.sample();
    }

    static Map<String, String> labelsOf(Sample sample) {
        return requireNonNullElse(sample.nodeFacts(), NodeFacts.NONE).labels();
    }

    private List<PodUse> uses(Fences fences) {
        Map<String, PodUse> earlier = new HashMap<>(2 * pods.size());
        pods.forEach(use -> earlier.put(use.pod().uid(), use));
        List<PodUse> uses = new ArrayList<>(fences.byUid().size());
        fences.byUid().forEach((uid, fence) -> {
            PodSample pod = fence.pod();
            PodUse before = earlier.get(uid);
            long peakBytes = Math.max(
                    Math.max(pod.footprintBytes(), requireNonNull(pod.usage()).usageBytes()),
                    requireNonNullElse(pod.growth().peakBytes(), 0L));
            uses.add(new PodUse(
                    before == null ? pod.facts().ref() : before.pod(),
                    Fence.owedBytes(pod),
                    pod.footprintBytes(),
                    Math.max(peakBytes, before == null ? 0 : before.peakBytes()),
                    before == null ? 0 : before.grownBytes() * 3 / 4 + pod.footprintBytes() - before.usedBytes()));
        });
        return uses;
    }

    void heardAt(long timeMillis) {
        lastMillis = Math.max(lastMillis, timeMillis);
    }

    boolean isSilentAt(long nowMillis) {
        return nowMillis - lastMillis > SILENT_AFTER_MILLIS;
    }

    /** Of its tightest scope; 1 while its pods are not known. */
    double roomShare() {
        return scopes.stream().mapToDouble(ScopeBar::roomShare).min().orElse(1);
    }

    @Nullable
    Long secondsLeft() {
        return outlook.secondsLeft();
    }

    String name() {
        return name;
    }

    List<ScopeBar> scopes() {
        return scopes;
    }

    List<PodUse> pods() {
        return pods;
    }

    List<Hold> holds() {
        return holds;
    }

    Support fencing() {
        return fencing;
    }

    @Nullable
    String pool() {
        return pool;
    }

    /** Empty until one of its samples has been read. */
    Set<Integer> partitions() {
        return partition < 0 ? Set.of() : Set.of(partition);
    }

    long lastMillis() {
        return lastMillis;
    }

    long sizeBytes() {
        return sizeBytes;
    }
}
