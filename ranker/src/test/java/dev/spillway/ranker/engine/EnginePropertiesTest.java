package dev.spillway.ranker.engine;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.policy.Annotations;
import dev.spillway.testkit.ModelPod;
import dev.spillway.testkit.Records;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class EnginePropertiesTest {
    /** A node that is bound to run out, with pods of every kind. Those whose names begin with "safe" are protected. */
    private static Story crowded(long seed, String policy) {
        Random random = new Random(seed);
        Story story = new Story(
                "extends: " + policy + "\nkatalyst: {systemPressure: {freeMinimum: 70%}, rssOveruse: {enabled: true}}");
        for (int i = 0; i < 12; i++) {
            boolean safe = random.nextInt(3) == 0;
            ModelPod pod = story.node
                    .pod((safe ? "safe-" : "pod-") + i)
                    .holds(0, (2 + random.nextInt(2)) * GIB)
                    .priority(random.nextInt(2))
                    .requests(random.nextInt(3) * GIB)
                    .grows(i < 3 ? 300 * MIB : 0)
                    .refaults(random.nextInt(2) * 100 * MIB, false);
            if (i == 0 || random.nextBoolean()) {
                pod.boundTo(0);
            }
            if (random.nextBoolean()) {
                pod.reclaimed(0);
            }
            if (safe) {
                pod.annotated(Annotations.PROTECT, "true");
            }
        }
        return story;
    }

    @Property(seed = "11", tries = 40)
    void podOrderNeverChangesADecision(@ForAll long seed, @ForAll boolean katalyst) {
        Random random = new Random(seed);
        Story shuffled = crowded(seed, katalyst ? "katalyst" : "default").run(70, 1000, sample -> {
            List<PodSample> pods = new ArrayList<>(sample.pods());
            Collections.shuffle(pods, random);
            return new Sample(
                    sample.node(),
                    sample.bootId(),
                    sample.uptimeMillis(),
                    random.nextLong(),
                    sample.pageSizeBytes(),
                    sample.machine(),
                    sample.numaNodes(),
                    pods,
                    sample.nodeFacts(),
                    null,
                    List.of(),
                    null,
                    null,
                    List.of(),
                    List.of());
        });
        assertThat(shuffled.decisions)
                .isNotEmpty()
                .isEqualTo(crowded(seed, katalyst ? "katalyst" : "default").run(70).decisions);
    }

    @Property(seed = "12", tries = 60)
    void aProtectedPodIsNeverACandidateAndEveryPodIsAccountedFor(@ForAll long seed, @ForAll boolean katalyst) {
        Story story = crowded(seed, katalyst ? "katalyst" : "default").run(70);
        assertThat(story.decisions).isNotEmpty().extracting(Decision::id).doesNotHaveDuplicates();
        for (Decision decision : story.evictions()) {
            assertThat(Story.names(decision)).noneMatch(name -> name.startsWith("safe"));
            assertThat(decision.candidates().size() + decision.passedOver().size())
                    .isEqualTo(12);
        }
    }

    @Property(seed = "13", tries = 60)
    void rebootsResetsGapsDuplicatesAndGlitchesEvictNobodyOnAHealthyNode(@ForAll long seed) {
        Random random = new Random(seed);
        Story story = new Story();
        story.database(20 * GIB).refaults(20 * MIB, false);
        story.node.cache(0, 64 * GIB).pod("batch").boundTo(0).holds(0, 30 * GIB).grows(MIB);
        Sample earlier = story.node.sample(true);
        for (int fault = 0; fault < 30; fault++) {
            story.run(1 + random.nextInt(8));
            switch (random.nextInt(6)) {
                case 0 -> story.node.reboot();
                case 1 -> story.pass(random.nextInt(60_000));
                case 2 -> story.deliver(earlier, 0);
                case 3 -> earlier = story.node.sample(true);
                case 4 ->
                    story.run(
                            1,
                            1000,
                            sample -> Records.edited(
                                    sample,
                                    Sample.class,
                                    json -> json.withObject("/numaNodes/0").put("refaultPages", 0)));
                default ->
                    story.run(
                            1,
                            1000,
                            sample -> Records.edited(
                                    sample,
                                    Sample.class,
                                    json -> json.withObject("/numaNodes/0")
                                            .put("freeBytes", 0)
                                            .put("cacheBytes", 0)));
            }
        }
        assertThat(story.evictions()).isEmpty();
    }

    @Property(seed = "14", tries = 60)
    void noForgedNumberThrowsOrNamesAProtectedPod(@ForAll long seed, @ForAll boolean katalyst) {
        Random random = new Random(seed);
        Story story = crowded(seed, katalyst ? "katalyst" : "default")
                .run(50, 1000, sample -> Records.edited(sample, Sample.class, json -> forge(json, random)));
        story.evictions()
                .forEach(decision -> assertThat(Story.names(decision)).noneMatch(name -> name.startsWith("safe")));
    }

    private static void forge(JsonNode json, Random random) {
        json.forEach(child -> forge(child, random));
        for (String key : List.copyOf(json.propertyNames())) {
            if (json.get(key).isLong() && random.nextInt(150) == 0) {
                ((ObjectNode) json)
                        .put(
                                key,
                                List.of(0L, -1L, 1L, Long.MAX_VALUE, Long.MIN_VALUE)
                                        .get(random.nextInt(5)));
            }
        }
    }

    @Test
    void anOomKillIsRecordedButARebootsFreshCounterIsNot() {
        Story story = new Story().run(2);
        story.node.oomKill();
        story.run(2).node.reboot();
        assertThat(story.run(2).decisions).extracting(Decision::kind).containsExactly(Kind.OOM_KILL);
    }
}
