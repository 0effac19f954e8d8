package dev.spillway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;
import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.testkit.Ran;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What the commands make of the bundle from {@link KafkaContract}: three leaks in dry-run, one relieved, one killed, and a kill with no warning. */
record BundleChecks(Path bundle, Path folder) {
    void all() throws IOException {
        assertThat(run("replay", "--verify").out()).startsWith("MATCH");
        assertThat(run("replay", "--verify", "--node=node-1").out())
                .startsWith("MATCH")
                .contains("46 samples");
        assertThat(run("audit", "--kind=policy", "-o=json").json().stream()
                        .map(json -> json.at("/origin/policyHash").asString())
                        .distinct())
                .hasSize(2);
        alterations();
        damage();
        audit();
        explain();
        assertThat(run(
                                "replay",
                                "--diff",
                                "--policy=" + Files.writeString(folder.resolve("early.yaml"), "reserve: 20%"),
                                "-o=json")
                        .json())
                .extracting(row -> row.path("change").asString())
                .containsExactly("EARLIER", "EARLIER", "EARLIER");
        JsonNode status = run("status", "-o=json").json().get(0);
        assertThat(status.path("nodes").findValuesAsString("node")).hasSize(4).startsWith("node-2");
        assertThat(status.at("/nodes/0/openEpisodes")).hasSize(1);
    }

    private Ran run(String... arguments) {
        return Fixtures.spillway(Stream.concat(Stream.of(arguments), Stream.of("--bundle=" + bundle))
                .toArray(String[]::new));
    }

    private void audit() {
        assertThat(run("audit", "--result=evicted", "--pod=apps/leaker-1", "-o=json")
                        .json())
                .singleElement()
                .satisfies(row ->
                        assertThat(row.at("/outcomes/0/dryRun").asBoolean()).isTrue());
        assertThat(run("audit", "--namespace=other", "-o=csv").out().lines())
                .containsExactly("time,decision,node,scope,kind,rule,pod,result,mode,detail");
        assertThat(run("audit", "--summary", "-o=json").json())
                .extracting(line -> line.path("node").asString() + " "
                        + line.path("assessment").asString() + " " + line.path("victims"))
                .containsExactlyInAnyOrder(
                        "node-0 FORESEEN [\"apps/leaker-0\"]",
                        "node-1 UNKNOWN [\"apps/leaker-1\"]",
                        "node-2 OPEN [\"apps/leaker-2\"]",
                        "node-3 MISSED []");
    }

    private void explain() {
        assertThat(run("explain", "apps/leaker-1").out())
                .contains(
                        "threshold",
                        "1. apps/leaker-1, the cause",
                        "[dry-run] EVICTED",
                        "Nothing was evicted for it, and the episode closed");
        assertThat(run("report", "--out=" + bundle).err()).contains("is the input itself");
        assertThat(run("export", "--out=" + folder.resolve("altered.zip")).err())
                .contains("pass --force");
        assertThat(run("explain", "apps/unknown").exitCode()).isOne();
        String killed = run("audit", "--node=node-3", "-o=json")
                .json()
                .get(0)
                .path("time")
                .asString();
        assertThat(run("explain", "--node=node-3", "--at=" + killed).out())
                .contains("there was plenty of headroom", "OOM_KILL")
                .doesNotContain("spike");
    }

    private void alterations() throws IOException {
        Decision target;
        try (Bundle original = new Bundle(bundle)) {
            target = original.decisionList(Span.ALL).stream()
                    .filter(decision -> decision.kind() == Kind.EVICT)
                    .findFirst()
                    .orElseThrow();
        }
        Predicate<Logged<?>> itsSample = record -> record.value() instanceof Sample
                && record.partition() == target.origin().partition()
                && record.offset() == target.origin().offset();
        String where = "partition " + target.origin().partition() + ", offset "
                + target.origin().offset();
        assertThat(verifyAltered(record -> !itsSample.test(record)
                        ? record.value()
                        : Records.edited(
                                (Sample) record.value(),
                                Sample.class,
                                json -> json.withObject("/numaNodes/0").put("cacheBytes", 5))))
                .contains("DIFFERENT " + target.id(), where, "readings[0].value");
        assertThat(verifyAltered(record -> !record.value().equals(target)
                        ? record.value()
                        : Records.edited(
                                target,
                                Decision.class,
                                json -> json.withObject("/candidates/0/pod").put("name", "other"))))
                .contains("DIFFERENT " + target.id(), "candidates[0].name: recorded \"other\"");
        assertThat(verifyAltered(record -> record.value().equals(target) ? null : record.value()))
                .contains("NOT_RECORDED " + target.id());
        assertThat(verifyAltered(record -> itsSample.test(record) ? null : record.value()))
                .contains("MISSING_HISTORY " + target.id());
        assertThat(verifyAltered(record -> record.value() instanceof Decision decision
                        ? Records.edited(
                                decision,
                                Decision.class,
                                json -> json.withObject("/origin").put("engineVersion", 0))
                        : record.value()))
                .contains("OTHER_ENGINE")
                .doesNotContain("DIFFERENT");
    }

    /** Rewrites the bundle with each record's value mapped; null drops the record. */
    private String verifyAltered(Function<Logged<?>, Object> change) throws IOException {
        Path altered = folder.resolve("altered.zip");
        try (Bundle original = new Bundle(bundle)) {
            BundleWriter.write(new AlteredHistory(original, change), Span.ALL, altered);
        }
        Ran ran = Fixtures.spillway("replay", altered.toString(), "--verify");
        assertThat(ran.exitCode()).isOne();
        return ran.out();
    }

    private void damage() throws IOException {
        byte[] whole = Files.readAllBytes(bundle);
        byte[] flipped = whole.clone();
        flipped[whole.length / 2] ^= 1;
        for (byte[] bytes : List.of(Arrays.copyOf(whole, whole.length / 2), flipped)) {
            Ran ran = Fixtures.spillway(
                    "replay", Files.write(folder.resolve("damaged.zip"), bytes).toString());
            assertThat(ran.exitCode()).isEqualTo(2);
            assertThat(ran.err()).contains("truncated or damaged");
        }
    }
}
