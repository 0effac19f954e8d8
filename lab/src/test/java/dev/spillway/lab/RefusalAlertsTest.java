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
    void everyRefusalOfAnEvictionOrAResizeHasAnAlert() throws IOException {
        List<Result> ofResizes = List.of(Result.RESIZE_DEFERRED, Result.RESIZE_INFEASIBLE, Result.OVER_QUOTA);

        assertThat(alertedBy("spillway_actuator_remedy_outcomes_total")).containsAll(ofResizes);
        assertThat(alertedBy("spillway_actuator_outcomes_total"))
                .containsAll(Stream.of(Result.values())
                        .filter(result -> result.isRefusal() && !ofResizes.contains(result))
                        .toList());
    }

    private static List<Result> alertedBy(String metric) throws IOException {
        return Pattern.compile(metric + "\\{[^}]*result=~?\"([^\"]*)\"")
                .matcher(Files.readString(Tools.ROOT.resolve("k8s/chart/files/alerts.yaml")))
                .results()
                .flatMap(match -> Stream.of(match.group(1).split("\\|", -1)))
                .flatMap(name -> Stream.of(Result.values())
                        .filter(result -> result.name().equals(name)))
                .toList();
    }
}
