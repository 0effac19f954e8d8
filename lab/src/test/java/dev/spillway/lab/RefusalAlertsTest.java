package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RefusalAlertsTest {
    @Test
    void everyRefusalOfAnEvictionHasAnAlert() throws IOException {
        List<String> alerted = Pattern.compile("spillway_actuator_outcomes_total\\{[^}]*result=~?\"([^\"]*)\"")
                .matcher(Files.readString(Tools.ROOT.resolve("k8s/chart/files/alerts.yaml")))
                .results()
                .flatMap(match -> Stream.of(match.group(1).split("\\|", -1)))
                .toList();

        assertThat(alerted)
                .containsAll(Stream.of(Result.values())
                        .filter(Result::isRefusal)
                        .map(Result::name)
                        .toList());
    }
}
