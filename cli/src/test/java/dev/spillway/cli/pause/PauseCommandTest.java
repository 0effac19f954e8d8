package dev.spillway.cli.pause;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.StubApiServer;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PauseCommandTest {
    private static final String CREATE = "POST /api/v1/namespaces/ops/configmaps";

    @AutoClose
    private StubApiServer api;

    @BeforeEach
    void startApiServer() throws IOException {
        api = new StubApiServer();
    }

    @Test
    void pauseCreatesTheSwitchWithItsReason() {
        api.answer(
                CREATE,
                "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"spillway-pause\"}}");
        assertSucceeded(api.spillway("pause", "--spillway-namespace=ops", "--reason=drill"), "Paused", "namespace ops");
        assertThat(api.received().get(CREATE)).contains("spillway-pause", "\"reason\":\"drill\"");
    }

    @Test
    void pauseFailsWhenItMayNotCreateTheSwitch() {
        api.forbid(CREATE);
        assertFailed(api.spillway("pause", "--spillway-namespace=ops"), "forbidden by the stub");
    }

    @Test
    void pauseRefusesALongReasonBeforeItCallsTheCluster() {
        assertRefused(api.spillway("pause", "--reason", "x".repeat(501)), "past the limit of 500 characters");
        assertThat(api.received()).isEmpty();
    }

    @Test
    void pauseRefusesALengthThatWouldPauseNothing() {
        assertRefused(api.spillway("pause", "--for=0"), "--for must be between");
        assertThat(api.received()).isEmpty();
    }
}
