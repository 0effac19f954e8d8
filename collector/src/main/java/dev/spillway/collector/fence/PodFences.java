package dev.spillway.collector.fence;

import static java.util.Objects.requireNonNull;

import dev.spillway.collector.sampling.RemedyState;
import dev.spillway.fences.PodLimits;
import dev.spillway.platform.service.Failures;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fences that are written on one node, by the pods' UIDs. One pod's failure keeps no other's fence from being kept. */
public final class PodFences {
    private static final Logger LOG = LoggerFactory.getLogger(PodFences.class);

    private final Path notes;
    private final Executor writers;
    private final Map<String, PodFence> byUid = new ConcurrentHashMap<>();
    private final Map<String, String> failures = new ConcurrentHashMap<>();

    private interface Step {
        void run(PodFence fence) throws IOException;
    }

    /** Takes over what the notes in that folder list. A file has at most one write under way, which bounds the work of {@code writers}. */
    public PodFences(Path remedyFolder, Executor writers) throws IOException {
        this.writers = writers;
        notes = Files.createDirectories(remedyFolder.resolve("fences"));
        try (DirectoryStream<Path> files = Files.newDirectoryStream(notes, "[!.]*")) {
            for (Path note : files) {
                PodFence.from(note)
                        .ifPresent(fence -> byUid.put(note.getFileName().toString(), fence));
            }
        }
    }

    /**
     * {@code underLimits} are the fences of single containers. Each goes by the name of its cgroup, so that a restart of the container gets
     * a new one. A pod or a container that is not listed gets back what it had.
     */
    void keep(Map<String, PodLimits> ofPods, Map<String, Long> underLimits, Map<String, Path> folders) {
        Map<String, PodLimits> limits = new HashMap<>(ofPods);
        Map<String, Path> allFolders = new HashMap<>(folders);
        underLimits.forEach((container, highBytes) -> {
            Path folder = folders.get(container);
            if (folder != null) {
                String name =
                        "container-" + String.valueOf(folder.getFileName()).replaceAll("\\W", "-");
                limits.put(name, new PodLimits(highBytes, 0, null));
                allFolders.put(name, folder);
            }
        });
        keep(limits, allFolders);
    }

    private void keep(Map<String, PodLimits> limits, Map<String, Path> folders) {
        for (String uid : limits.keySet()) {
            Path folder = folders.get(uid);
            // A UID becomes a file's name, and a list of pods from a file may hold anything.
            if (folder != null && uid.matches("\\w[-\\w]*")) {
                byUid.computeIfAbsent(uid, key -> new PodFence(folder, notes.resolve(key)));
            }
        }

        byUid.keySet().forEach(uid -> attempt(uid, fence -> fence.keep(limits.get(uid), writers)));
        byUid.entrySet().removeIf(pod -> pod.getValue().isUndone() && !limits.containsKey(pod.getKey()));
        failures.keySet().retainAll(byUid.keySet());
    }

    /** Puts back every earlier value. What cannot be put back stays in the notes. */
    public void restoreAll() {
        byUid.keySet().forEach(uid -> attempt(uid, PodFence::restore));
        byUid.values().removeIf(PodFence::isUndone);
    }

    private void attempt(String uid, Step step) {
        PodFence fence = requireNonNull(byUid.get(uid));
        String failure;
        try {
            step.run(fence);
            failure = fence.failure().orElse(null);
        } catch (IOException | NumberFormatException e) {
            failure = Failures.describe(e);
        }
        if (failure == null) {
            failures.remove(uid);
        } else if (!failure.equals(failures.put(uid, failure))) {
            LOG.warn("The fence of pod {} is not as it should be: {}", uid, failure);
        }
    }

    Optional<PodFence> of(String uid) {
        return Optional.ofNullable(byUid.get(uid));
    }

    public int count() {
        return byUid.size();
    }

    public int failing() {
        return failures.size();
    }

    public RemedyState.InForce inForce(String uid, @Nullable String movedTo) {
        PodFence fence = byUid.get(uid);
        return fence == null
                ? new RemedyState.InForce(null, limit -> limit, movedTo)
                : new RemedyState.InForce(fence.fenceBytes(), fence::grantedLimit, movedTo);
    }
}
