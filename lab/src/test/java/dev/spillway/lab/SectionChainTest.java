package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.BusyNode;
import dev.spillway.model.Decision;
import dev.spillway.model.Logged;
import dev.spillway.model.Packed;
import dev.spillway.model.Sample;
import dev.spillway.model.SectionChanges;
import dev.spillway.model.section.SectionChain;
import dev.spillway.model.section.SectionPacker;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.engine.Engine;
import dev.spillway.ranker.engine.NodeState;
import dev.spillway.testkit.ModelNode;
import dev.spillway.wire.Codec;
import dev.spillway.wire.RecordType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SectionChainTest {
    private static final PolicySet POLICY = PolicyFiles.load("default");

    private final Codec<Sample> codec = new Codec<>(RecordType.SAMPLE, "samples", null);

    /** Calm for 400 s, and then running out. */
    private static List<Sample> history(int seed) {
        BusyNode node = new BusyNode("node-" + seed, 12, false);
        Random random = new Random(seed);
        return IntStream.range(0, 520)
                .mapToObj(second -> {
                    if (second == 400) {
                        node.leak("leaker", "leaker").holds(0, 0);
                    }
                    switch (random.nextInt(150)) {
                        case 0 -> node.model().pods().get(3).terminating(30);
                        case 1 -> node.model().pods().get(4).unreadable();
                        case 2 -> Collections.swap(node.model().pods(), 2, 7);
                        case 3 -> node.model().pods().get(5).labelled("edited", "" + second);
                        case 4 -> node.replaceAPod();
                        default -> {}
                    }
                    return node.next();
                })
                .toList();
    }

    private List<Logged<Sample>> packed(List<Sample> whole) {
        SectionPacker packer = new SectionPacker();
        return whole.stream()
                .map(sample -> logged(codec.decode(codec.encode(packer.pack(sample, false)))))
                .toList();
    }

    private static Logged<Sample> logged(Sample sample) {
        return new Logged<>(0, sample.uptimeMillis(), sample.uptimeMillis(), sample);
    }

    private static List<Sample> unpacked(List<Logged<Sample>> packed) {
        SectionChain chain = SectionChain.NONE;
        List<Sample> samples = new ArrayList<>();
        for (Logged<Sample> sample : packed) {
            SectionChain.Step step = chain.with(sample);
            chain = step.chain();
            samples.add(step.sample().value());
        }
        return samples;
    }

    private static List<Decision> decisions(List<Logged<Sample>> samples) {
        NodeState state = NodeState.EMPTY;
        List<Decision> decisions = new ArrayList<>();
        for (Logged<Sample> sample : samples) {
            Engine.Step step = Engine.step(POLICY, state, sample);
            state = step.state();
            decisions.addAll(step.decisions());
        }
        return decisions;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void everySampleComesBackAndEveryDecisionIsTheSame(int seed) {
        List<Sample> whole = history(seed);
        List<Logged<Sample>> packed = packed(whole);

        assertThat(packed).filteredOn(sample -> sample.value().pods() != null).hasSize(2);
        assertThat(unpacked(packed)).isEqualTo(whole);
        assertThat(decisions(packed))
                .isNotEmpty()
                .isEqualTo(
                        decisions(whole.stream().map(SectionChainTest::logged).toList()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aLostRepeatedOrForeignSampleNeverGivesAFalseSection(int seed) {
        List<Sample> whole = history(seed);
        List<Logged<Sample>> packed = new ArrayList<>(packed(whole));
        List<Sample> rival = history(seed + 100);
        Random random = new Random(seed);
        packed.add(330, packed.get(100 + random.nextInt(200)));
        packed.addAll(200, packed(rival).subList(0, 30));
        packed.removeIf(sample -> random.nextInt(12) == 0);

        List<Sample> seen = unpacked(packed).stream()
                .filter(sample -> sample.pods() != null)
                .toList();

        assertThat(seen)
                .isNotEmpty()
                .hasSizeLessThan((int)
                        whole.stream().filter(sample -> sample.pods() != null).count())
                .allMatch(sample -> whole.contains(sample) || rival.contains(sample));
    }

    @Test
    void changesCannotPileUpWithoutEnd() {
        ModelNode node = new ModelNode("node", 1, 1L << 36);
        List<Sample> whole = IntStream.range(0, 12)
                .mapToObj(second -> {
                    node.pod("pod-" + second).labelled("large", "x".repeat(900_000));
                    node.advance(1000);
                    return node.sample(true);
                })
                .toList();
        SectionPacker packer = new SectionPacker();

        List<Logged<Sample>> packed =
                whole.stream().map(sample -> logged(packer.pack(sample, true))).toList();

        assertThat(packed.stream().map(sample -> sample.value().pods() != null))
                .containsExactly(true, false, false, false, false, false, false, false, false, true, true, true);
        assertThat(unpacked(packed).equals(whole)).isTrue();
    }

    @Test
    void changesThatComeTooLongAfterTheirWholeSectionAreNotBelieved() {
        List<Logged<Sample>> sections = packed(history(1)).stream()
                .filter(sample -> sample.value().changes() != null)
                .toList();
        SectionChain chain = SectionChain.NONE.with(sections.get(0)).chain();
        long lastMillis = sections.get(0).timeMillis() + SectionChain.MAX_AGE.toMillis();

        assertThat(chain.with(new Logged<>(0, 0, lastMillis, sections.get(1).value()))
                        .broken())
                .isFalse();
        assertThat(chain.with(new Logged<>(0, 0, lastMillis + 1, sections.get(1).value()))
                        .broken())
                .isTrue();
    }

    @Test
    void garbledChangesThrowNothingAndAreMostlyRefused() {
        List<Logged<Sample>> sections = packed(history(1)).stream()
                .filter(sample -> sample.value().changes() != null)
                .toList();
        SectionChain chain = SectionChain.NONE.with(sections.get(0)).chain();
        SectionChanges real = sections.get(1).value().changes();
        Random random = new Random(1);

        long refused = IntStream.range(0, 2_000)
                .filter(round -> {
                    byte[] bytes = new byte[random.nextInt(300)];
                    random.nextBytes(bytes);
                    return chain.with(logged(sections.get(1)
                                    .value()
                                    .withSection(
                                            null,
                                            null,
                                            List.of(),
                                            new SectionChanges(
                                                    real.baseUptimeMillis(),
                                                    real.baseChecksum(),
                                                    random.ints(random.nextInt(2), -2, 14)
                                                            .boxed()
                                                            .toList(),
                                                    random.ints(random.nextInt(2), -2, 14)
                                                            .boxed()
                                                            .toList(),
                                                    List.of(),
                                                    List.of(),
                                                    new Packed(bytes)))))
                            .broken();
                })
                .count();

        assertThat(refused).isGreaterThan(1_950);
    }
}
