package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.faults.Faults;
import dev.spillway.lab.live.Live;
import dev.spillway.platform.Commands;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

/** A run that tests nothing would meet every target. */
class LabFlagsTest {
    @Test
    void aRunOfNothingIsRefused() {
        assertThat(refusal(new Faults(), "--no-processes", "--seeds=0")).contains("--seeds must be at least 1");
        assertThat(refusal(new Live(), "--runs=0")).contains("--runs must be at least 1");
        assertThat(refusal(new Live(), "--only=trashing")).contains("matches none of", "thrashing");
        assertThat(refusal(new Live(), "--quick", "--only=squatter")).contains("matches none of: NUMA leak");
    }

    private static String refusal(Object command, String... flags) {
        StringWriter errors = new StringWriter();
        assertThat(Commands.of(command).setErr(new PrintWriter(errors, true)).execute(flags))
                .isEqualTo(2);
        return errors.toString();
    }
}
