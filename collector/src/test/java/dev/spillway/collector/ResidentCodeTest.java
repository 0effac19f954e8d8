package dev.spillway.collector;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ResidentCodeTest {
    /** That figure of each of the JVM's own mappings, by its addresses and rights. */
    private static Map<String, Long> kibibytes(String figure) throws IOException {
        return Pattern.compile("(?m)^(\\S+ r\\S+) .*/libjvm.so\n(?:.*\n)*?" + figure + ": +(\\d+)")
                .matcher(Files.readString(Path.of("/proc/self/smaps")))
                .results()
                .collect(Collectors.toMap(match -> match.group(1), match -> Long.valueOf(match.group(2))));
    }

    @Test
    void everyPageOfTheJvmThatWasInUseBecomesItsOwn() throws IOException {
        Map<String, Long> inUse = kibibytes("Rss");

        ResidentCode.keep();

        Map<String, Long> own = kibibytes("Anonymous");
        assertThat(inUse.keySet()).anyMatch(name -> name.endsWith("r-xp")).anyMatch(name -> name.endsWith("rw-p"));
        inUse.forEach(
                (mapping, used) -> assertThat(own.get(mapping)).as(mapping).isGreaterThanOrEqualTo(used));
    }
}
