package dev.spillway.cli.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.cli.Inputs;
import dev.spillway.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BundleTest {
    @TempDir
    Path folder;

    @Test
    void aSinksFailureIsNotTheBundlesAndLeavesItReadable() throws IOException {
        RuntimeException failure = new IllegalStateException("the sink's own");
        try (Bundle bundle = new Bundle(Inputs.BUNDLE)) {
            List<Long> before = offsetsOf(bundle);
            assertThatThrownBy(() -> bundle.samples(Span.ALL, sample -> {
                        throw failure;
                    }))
                    .isSameAs(failure);
            assertThat(offsetsOf(bundle)).isNotEmpty().isEqualTo(before);
        }
    }

    @Test
    void aBlockWhoseEndIsOverwrittenIsCalledDamaged() throws IOException {
        Path samples = Inputs.unzippedBundle(folder).resolve("samples.avro");
        byte[] bytes = Files.readAllBytes(samples);
        Arrays.fill(bytes, bytes.length - 100, bytes.length, (byte) -1);
        Files.write(samples, bytes);
        try (Bundle bundle = new Bundle(folder)) {
            assertThatThrownBy(() -> offsetsOf(bundle))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContaining("truncated or damaged: samples.avro cannot be decoded");
        }
    }

    private static List<Long> offsetsOf(Bundle bundle) {
        List<Long> offsets = new ArrayList<>();
        bundle.samples(Span.ALL, sample -> offsets.add(sample.offset()));
        return offsets;
    }
}
