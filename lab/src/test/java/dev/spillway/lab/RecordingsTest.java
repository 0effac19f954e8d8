package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.text.Words;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Trace;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Recording;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.testkit.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in policies against real kernels' recordings and synthetic stories, through the real readers. */
class RecordingsTest {
    /** The verdicts' own judge runs the launcher, as a user would. It prints the ones that are wrong. */
    private static void judge(Path folder) throws Exception {
        String script = Shared.path("traces/judge.py").toString();
        assertThat(Child.run(
                        Map.of(),
                        "env",
                        "--chdir=" + Tools.ROOT,
                        Tools.program("python3"),
                        "-B",
                        script,
                        folder.toString()))
                .containsPattern("(\\d+)/\\1 right");
    }

    @ParameterizedTest
    @ValueSource(strings = {"traces", "traces/programs"})
    void everyVerdictOnTheRecordingsIsMet(String folder) throws Exception {
        judge(Shared.path(folder).toAbsolutePath());
    }

    @ParameterizedTest
    @ValueSource(strings = {"stories.py", "crowded.py"})
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void everyVerdictOnTheStoriesIsMet(String script) throws Exception {
        Path stories = Tools.scratch(script.replace(".py", ""));
        Child.run(
                Map.of(),
                Tools.program("python3"),
                "-B",
                Shared.path("stories/" + script).toString(),
                stories.toString());

        judge(stories.toAbsolutePath());
        if (script.equals("stories.py")) {
            assertThat(Fixtures.spillway(
                                    "replay",
                                    stories.resolve("kata-overhead.tar.gz").toString())
                            .out())
                    .contains("NO_USEFUL_VICTIM", "the cgroup kata_overhead/")
                    .doesNotContain("EVICT");
        }
    }

    @Test
    void underTheGentlePolicyASquatterIsMovedFirst() throws IOException {
        assertThat(steps(Shared.path("traces/programs/move.tar.gz"), "gentle", 1, 0))
                .first()
                .isEqualTo("MOVE lab/batch");
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 0", "2, 1", "5, 0"})
    void theBundledLeakIsHeldAndThenEvictedHoweverOftenItIsSampled(int everyNthFrame, int firstFrame)
            throws IOException {
        assertThat(steps(Recording.ARCHIVE, "default", everyNthFrame, firstFrame))
                .containsExactly("HOLD lab/leaker", "EVICT lab/leaker");
    }

    private static List<String> steps(Path archive, String policy, int everyNthFrame, int firstFrame)
            throws IOException {
        PolicySet policies = PolicyFiles.load(policy);
        List<Decision> decisions = new ArrayList<>();
        try (Trace trace = Trace.open(archive)) {
            Sampler sampler = new Sampler("n", trace.source(Map.of()), null, policies);
            NodeStates states = new NodeStates();
            for (int i = firstFrame; i < trace.frames().size(); i += everyNthFrame) {
                Sample sample = sampler.next(new KernelFiles(trace.frames().get(i)), 0);
                decisions.addAll(states.judge(policies, new Logged<>(0, i, sample.uptimeMillis(), sample))
                        .decisions());
            }
        }
        return decisions.stream()
                .filter(decision -> decision.kind().asksForAction() && decision.kind() != Kind.RELEASE)
                .map(decision -> decision.kind() + " " + Words.subject(decision))
                .distinct()
                .toList();
    }
}
