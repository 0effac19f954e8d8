package dev.spillway.cli;

import static dev.spillway.cli.Cli.assertFailed;
import static dev.spillway.cli.Cli.assertRefused;
import static dev.spillway.cli.Cli.assertSucceeded;
import static dev.spillway.cli.Cli.spillway;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spillway.platform.options.KafkaOptions;
import dev.spillway.policy.pods.PodFiles;
import dev.spillway.testkit.Ran;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Files as people really hand them over. */
class EverydayInputsTest {
    private static final String POD = """
            {"kind": "Pod", "metadata": {"namespace": "lab", "name": "%s", "uid": "%<s"},
             "spec": {"containers": [{"name": "c", "resources": {"requests": {"memory": "%s"}}}]}}""";

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "input", null), text);
    }

    @Test
    void aBundleOpensUnzippedOrZippedAgainInAFolderWithADesktopsFiles() throws IOException {
        Path unzipped = Inputs.unzippedBundle(folder.resolve("outer/incident"));
        Path again = folder.resolve("again.zip");
        try (ZipFile zip = new ZipFile(Inputs.BUNDLE.toFile());
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(again))) {
            for (ZipEntry entry : zip.stream().toList()) {
                out.putNextEntry(new ZipEntry("incident/" + entry.getName()));
                zip.getInputStream(entry).transferTo(out);
                out.putNextEntry(new ZipEntry("__MACOSX/incident/._" + entry.getName()));
            }
            out.putNextEntry(new ZipEntry(".DS_Store"));
        }

        List.of(again, unzipped, unzipped.getParent())
                .forEach(bundle -> assertSucceeded(spillway("audit", "--bundle", bundle), "lab/leaker", "EVICTED"));
        assertRefused(
                spillway("export", "--bundle", unzipped.getParent(), "--out", unzipped.resolve("samples.avro")),
                "is a part of the input");
        Files.delete(unzipped.resolve("outcomes.avro"));
        assertRefused(spillway("replay", unzipped), "truncated or damaged", "outcomes.avro");
    }

    @ParameterizedTest
    @CsvSource({"'', notes/manifest.json", "incident\\, desktop.ini"})
    void aBundleOpensBesideAnotherManifestOrWithBackslashes(String home, String extra) throws IOException {
        Path again = folder.resolve("again.zip");
        try (ZipFile zip = new ZipFile(Inputs.BUNDLE.toFile());
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(again))) {
            out.putNextEntry(new ZipEntry(extra));
            for (ZipEntry entry : zip.stream().toList()) {
                out.putNextEntry(new ZipEntry(home + entry.getName()));
                zip.getInputStream(entry).transferTo(out);
            }
        }

        assertSucceeded(spillway("audit", "--bundle", again), "lab/leaker", "EVICTED");
    }

    @Test
    void aBundleThatIsExportedFromATraceVerifies() {
        Path bundle = folder.resolve("trace.zip");
        assertSucceeded(spillway("export", "--bundle", Inputs.ARCHIVE, "--out", bundle), "Wrote");

        assertSucceeded(spillway("replay", bundle, "--verify"), "MATCH: 6 decisions");
    }

    @Test
    void onlyThePodsOfAListArePodsAndABadQuantityIsNamed() throws IOException {
        String service = "{\"kind\": \"Service\", \"metadata\": {\"name\": \"svc\", \"uid\": \"svc\"}, \"spec\": {}}";

        assertThat(PodFiles.read(file(
                        "{\"items\": [" + service + ", " + POD.formatted("web", "1Gi") + "], \"kind\": \"List\"}")))
                .extracting(pod -> pod.getMetadata().getName())
                .containsExactly("web");
        assertThatThrownBy(() -> PodFiles.read(file(service))).hasMessageContaining("neither a PodList nor a Pod");
        assertRefused(
                spillway("sample", "--root", Inputs.frame(), "--pods", file(POD.formatted("web", "1 GB"))),
                "the pod lab/web",
                "spec.containers[0].resources.requests.memory");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"u\" password=\"a\"hunter2\";\nsecurity.protocol=SASL_SSL",
                "security.protocol=SASL_SSL hunter2",
                "request.timeout.ms=hunter2"
            })
    void noTextOfACredentialsFileIsShown(String line) throws IOException {
        for (String command : List.of("doctor", "status")) {
            Ran ran = spillway(command, "--kafka-config", file(line));

            assertRefused(ran, line.substring(0, line.indexOf('=')));
            assertThat(ran.err()).doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--kafka-config", "--schema-registry-config"})
    void settingsThatWereFoldedIntoOneLineAreRefusedUnshown(String flag) throws IOException {
        Path folded = file("ssl.truststore.location=/absent ssl.truststore.password=hunter2");
        Ran ran = spillway("topics", "--schema-registry=https://" + Cli.DEAD_END, flag, folded);

        assertRefused(ran, "several settings on one line");
        assertThat(ran.err()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "value.serializer=com.example.Absent",
                "security.protocol=SSL\nsasl.jaas.config=",
                "config.providers=env\nsecurity.protocol=SASL_SSL\nsasl.jaas.config=${env:JAAS}"
            })
    void settingsThatSpillwayDoesNotUseOrKafkaFillsInAreLeftAlone(String text) throws IOException {
        KafkaOptions options = CommandLine.populateCommand(new KafkaOptions(), "--kafka-config=" + file(text));

        assertThat(options.kafka().settings()).containsKey(text.substring(0, text.indexOf('=')));
    }

    @Test
    void aTimeOutSaysWhatWasUsed() {
        assertFailed(
                spillway("topics"), "It used " + Cli.DEAD_END + " over PLAINTEXT, with the settings in ", "advertise");
    }

    @Test
    void anInvisibleCharacterHidesNoFormula() throws IOException {
        Path trace = Inputs.traceWithPods(
                Files.createDirectory(folder.resolve("trace")), pods -> pods.replace("\"lab\"", "\"\\u200b=1+1\""));

        assertSucceeded(spillway("audit", "--bundle", trace, "-o=csv"), "' =1+1/leaker");
    }

    @Test
    void controlCharactersInANameReachNoCsvAndNoReport() throws IOException {
        Path trace = Inputs.traceWithPods(
                Files.createDirectory(folder.resolve("trace")),
                pods -> pods.replace("\"leaker\"", "\"lea\\u001b[2J\\u202eker\""));
        Path report = folder.resolve("r.html");
        spillway("report", trace, "--out", report);

        assertThat(List.of(spillway("audit", "--bundle", trace, "-o=csv").out(), Files.readString(report)))
                .allSatisfy(text -> assertThat(text).contains("lea [2J ker").doesNotContain("\033", "&#27;"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-8859-1", "UTF-8"})
    void kafkaSettingsMeanWhatTheyMeanToKafkasOwnTools(String charset) throws IOException {
        Path file = Files.writeString(
                folder.resolve("client.properties"), "ssl.key.password=pässword\\u20ac", Charset.forName(charset));

        assertThat(CommandLine.populateCommand(new KafkaOptions(), "--kafka-config=" + file)
                        .kafka()
                        .settings())
                .containsEntry(
                        "ssl.key.password", Utils.loadProps(file.toString()).getProperty("ssl.key.password"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "x-UTF-16LE-BOM"})
    void kafkaSettingsInUtf16AreRefusedUnshown(String charset) throws IOException {
        Path file = Files.writeString(
                folder.resolve("client.properties"),
                "# ours\r\nssl.key.password=hunter2\r\n",
                Charset.forName(charset));

        Ran ran = spillway("status", "--kafka-config", file);

        assertRefused(ran, "UTF-16", "Save it as");
        assertThat(ran.err()).doesNotContain("h u n", "hunter2");
    }

    @Test
    void aPolicyThatIsNotInUtf8IsRefusedWithWhatToDo() throws IOException {
        Path file = Files.writeString(
                folder.resolve("p.yaml"), "# café\nextends: default", Charset.forName("windows-1252"));

        Ran ran = spillway("policy", "check", file);

        assertRefused(ran, "Save it as UTF-8");
        assertThat(ran.err()).doesNotContain("Exception");
    }

    @Test
    void aPodListIsTheSameInYamlAndInJsonHoweverThatIsIndentedOrEncoded() throws IOException {
        JsonNode list = JsonMapper.shared().readTree(Inputs.pods());
        ((ObjectNode) list.at("/items/0/metadata")).withObject("/annotations").put("note", "é 😀 a/b: #c\n\t");
        List<Pod> expected = list.path("items")
                .valueStream()
                .map(pod -> JsonMapper.shared().treeToValue(pod, Pod.class))
                .toList();

        for (String text : List.of(
                YAMLMapper.shared().writeValueAsString(list),
                list.toString().replace("/", "\\/"),
                list.toPrettyString().replace("  ", "\t"))) {
            for (String charset : List.of("UTF-8", "x-UTF-16LE-BOM")) {
                assertThat(PodFiles.read(Files.writeString(folder.resolve("pods"), text, Charset.forName(charset))))
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aPodListThatCannotBeReadIsRefusedWithThePlaceAndTheCause() throws IOException {
        Path latin =
                Files.writeString(folder.resolve("pods.yaml"), "# café\nitems: []", Charset.forName("windows-1252"));

        assertThatThrownBy(() -> PodFiles.read(latin)).hasMessageContaining("save it as UTF-8");
        assertThatThrownBy(() -> PodFiles.read(file("kind: List\nitems:\n\t- {}")))
                .hasMessageContaining("line 3: ")
                .hasMessageContaining("TAB");
        assertThatThrownBy(() -> PodFiles.read(file("{metadata: {uid: u}, spec: {priority: high}}")))
                .hasMessageContaining("spec.priority cannot be 'high'");
    }

    @Test
    void aJsonPodListMayHoldCharactersThatYamlForbids() throws IOException {
        assertThat(PodFiles.read(Files.writeString(folder.resolve("pods.json"), POD.formatted("a\u0093b", "1Gi"))))
                .hasSize(1);
    }

    @Test
    void anEmptyFileOfKafkaSettingsDoesNotMeanLocalhost() throws IOException {
        KafkaOptions options = CommandLine.populateCommand(new KafkaOptions(), "--kafka-config=" + file(""));

        assertThatThrownBy(options::kafka).hasMessageContaining("has no settings");
    }
}
