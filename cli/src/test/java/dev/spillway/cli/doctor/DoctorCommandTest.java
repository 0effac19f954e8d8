package dev.spillway.cli.doctor;

import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.Cli;
import dev.spillway.cli.Inputs;
import dev.spillway.cli.StubApiServer;
import dev.spillway.testkit.Ran;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorCommandTest {
    @TempDir
    Path folder;

    @Test
    void doctorPassesASoundKernel() throws IOException {
        assertSucceeded(spillway("doctor", "--only=kernel", "--root", Inputs.frame()), "OK    kernel", "2 NUMA nodes");
    }

    @Test
    void doctorSaysWhatToMountWhenKernelFilesAreMissing() {
        assertFault(
                spillway("doctor", "--only=kernel", "--root", folder),
                "FAIL  kernel",
                "Mount the host's /proc and /sys");
    }

    @Test
    void doctorNamesTheBrokerThatIsAwayAndGoesOn() {
        assertFault(
                spillway("doctor", "--only=kafka,registry"),
                "FAIL  kafka",
                "It used " + Cli.DEAD_END + " over PLAINTEXT, with the settings in ",
                "OK    registry");
    }

    @Test
    void doctorFindsARegistryThatIsAway() {
        assertFault(
                spillway("doctor", "--only=registry", "--schema-registry=http://" + Cli.DEAD_END),
                "FAIL  registry",
                "Check --schema-registry");
    }

    @Test
    void doctorPassesAnAccountWithEveryRight() throws IOException {
        assertSucceeded(rightsWhereAllowedIs(true), "you have every right that the services need");
    }

    @Test
    void doctorSaysWhatAnOldClusterLacksToConfineANode() throws IOException {
        assertSucceeded(
                rightsWhereAllowedIs(true),
                "WARN  rbac      a compromised node",
                "v1.29.15-eks-1 has no ValidatingAdmissionPolicy, and no node name in a pod's token");
    }

    @Test
    void doctorNamesEachMissingRight() throws IOException {
        assertFault(
                rightsWhereAllowedIs(false),
                "the collector may not list pods",
                "the actuator may not create pods/eviction");
    }

    @ParameterizedTest
    @CsvSource({
        "gk3-shop-pool-1, linux, Container-Optimized OS from Google, 1, Autopilot refuses",
        "a, fargate, Amazon Linux 2, 1, no host for a collector",
        "a, linux, Talos (v1.11.5), 0, no node is of a platform",
        "a, linux, Talos (v1.12.0), 1, OOMConfig",
        "a, linux, Talos (v1.13.1), 1, OOMConfig",
        "a, linux, Red Hat Enterprise Linux CoreOS 9.6, 1, spc_t",
        "gke-shop-pool-1, linux, Ubuntu 24.04 LTS, 0, no node is of a platform"
    })
    void doctorSaysWhereAPlatformCannotRunSpillwayOrItsFences(
            String name, String computeType, String osImage, int warnings, String words) throws IOException {
        try (StubApiServer api = new StubApiServer()) {
            api.answer("GET /api/v1/nodes", """
                    {"items": [{"metadata": {"name": "%s", "labels": {"eks.amazonaws.com/compute-type": "%s"}},
                                "status": {"nodeInfo": {"osImage": "%s"}}}]}""".formatted(name, computeType, osImage));
            Ran ran = api.spillway("doctor", "--only=platform");
            assertSucceeded(ran, words);
            assertThat(ran.out().lines().filter(line -> line.endsWith("on 1 node(s): " + name)))
                    .hasSize(warnings);
        }
    }

    @Test
    void doctorListsItsAreasWhenGivenAnUnknownOne() {
        assertRefused(spillway("doctor", "--only=invented"), "--only", "KERNEL");
    }

    private static Ran rightsWhereAllowedIs(boolean allowed) throws IOException {
        try (StubApiServer api = new StubApiServer()) {
            api.answer(
                    "POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                    "{\"status\": {\"allowed\": " + allowed + "}}");
            api.answer("GET /version", "{\"gitVersion\": \"v1.29.15-eks-1\"}");
            return api.spillway("doctor", "--only=rbac");
        }
    }

    private static void assertFault(Ran ran, String... words) {
        assertThat(ran.exitCode()).as("%s", ran).isOne();
        assertThat(ran.out()).contains(words);
    }
}
