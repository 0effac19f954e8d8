package dev.spillway.collector.kernel;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;

class ParserFuzzTest {
    @Provide
    Arbitrary<String> kernelLikeText() {
        Arbitrary<String> words = Arbitraries.of(
                "Node",
                "0,",
                "1",
                "zone",
                "min",
                "low",
                "high",
                "high:",
                "managed",
                "boost",
                "protection:",
                "(0,",
                "9)",
                "kB",
                "MemFree:",
                "anon",
                "file",
                "shmem",
                "hierarchical_anon=3",
                "N0=5",
                "N1=-1",
                "N=",
                "N99999999999=1",
                "some",
                "total=",
                "total=7",
                "-4",
                "72057594037927936",
                "99999999999999999999",
                "0-3,8",
                "5-2",
                "0-99999",
                "\n",
                "\n",
                "\0");
        return Arbitraries.frequencyOf(
                        Tuple.of(9, words), Tuple.of(1, Arbitraries.strings().ofMaxLength(6)))
                .list()
                .ofMaxSize(60)
                .map(list -> String.join(" ", list));
    }

    @Property(seed = "7", tries = 3000)
    void noTextThrowsOrReadsAsNegative(@ForAll("kernelLikeText") String text) {
        assertThat(KeyValues.parse(text).values().values()).allMatch(value -> value >= 0);
        assertThat(Watermarks.parse(text).values())
                .allMatch(marks -> marks.minPages() >= 0 && marks.lowPages() >= 0 && marks.reservePages() >= 0);
        assertThat(Stream.concat(NumaStat.v1(text, 65_536).stream(), NumaStat.v2(text).stream()))
                .allMatch(node -> node.heldBytes() >= 0 && node.cacheBytes() >= 0);
        assertThat(requireNonNullElse(Pressure.parse(text).someMicros(), 0L)).isNotNegative();
        assertThat(requireNonNullElse(IdList.parse(text), new BitSet()).length())
                .isLessThanOrEqualTo(16_384);
    }

    @Property(seed = "8", tries = 500)
    void unknownLinesNeverChangeAKnownReading(@ForAll("kernelLikeText") String noise) {
        assertThat(KeyValues.parse(noise + "\nNode 0 Cached: 7 kB\n" + noise).get("Cached"))
                .isEqualTo(7168);
    }
}
