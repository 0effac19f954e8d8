package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.faults.Faults;
import dev.spillway.lab.live.Live;
import dev.spillway.lab.peers.Peers;
import dev.spillway.lab.rig.Tools;
import dev.spillway.testkit.Ran;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that tests nothing would meet every target. */
class LabFlagsTest {
    @Test
    void aRunOfNothingIsRefused() {
        assertThat(refusal(new Faults(), "--no-processes", "--seeds=0")).contains("--seeds must be at least 1");
        assertThat(refusal(new Live(), "--runs=0")).contains("--runs must be at least 1");
        assertThat(refusal(new Live(), "--only=spike,spoke")).contains("--only spoke matches none of", "two-spikes");
        assertThat(refusal(new Live(), "--quick", "--only=spike")).contains("either --quick or --only");
        assertThat(refusal(new Peers(), "--arms=oomkiller")).contains("--arms oomkiller matches none of", "earlyoom");
    }

    private static String refusal(Object command, String... flags) {
        Ran ran = Fixtures.run(command, flags);
        assertThat(ran.exitCode()).isEqualTo(2);
        return ran.err();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bench", "cluster", "compose", "faults", "fleet", "judgement", "live", "peers", "pictures"})
    void eachScriptNamesAProgramThatExists(String script) throws Exception {
        Matcher program =
                Pattern.compile("/run\" (\\S+)").matcher(Files.readString(Tools.ROOT.resolve("lab/" + script)));

        assertThat(program.find()).isTrue();
        assertThat(Class.forName("dev.spillway.lab." + program.group(1))).hasDeclaredMethods("main");
    }
}
