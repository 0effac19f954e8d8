package dev.spillway.cli.fit;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.placement.Demand;
import dev.spillway.actuator.placement.Fit;
import dev.spillway.actuator.placement.Fleet;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.cli.text.Json;
import dev.spillway.cli.text.Output;
import dev.spillway.cli.text.Table;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Capacity;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicReader;
import dev.spillway.platform.options.KafkaOptions;
import dev.spillway.policy.pods.ParseErrors;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Command(
        name = "fit",
        description = "Show for each node whether a pod could run there, or why not. Exit 1 if it fits nowhere else.")
public final class FitCommand implements Callable<Integer> {
    private static final long MAX_MANIFEST_BYTES = 2 * MIB;

    @Parameters(arity = "0..1", paramLabel = "[NAMESPACE/]POD", description = "A pod in the cluster.")
    private @Nullable String name;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "A Pod manifest, in YAML or JSON.")
    private @Nullable Path file;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "Default: that of the kubeconfig's context.")
    private @Nullable String namespace;

    @Option(names = "--numa-bound", description = "Judge it as bound to NUMA nodes, though no annotation says so.")
    private boolean numaBound;

    @Mixin
    private KafkaOptions kafkaOptions;

    @Mixin
    private Output output;

    @Override
    public Integer call() {
        if ((name == null) == (file == null)) {
            throw new BadInputException("give either a pod or -f FILE");
        }
        boolean json = output.isJson();
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            Pod pod = file != null ? manifest(file) : live(client, requireNonNull(name));
            List<NodeView> nodes =
                    client.nodes().list().getItems().stream().map(NodeView::of).toList();
            Fleet fleet = new Fleet();
            Kafka kafka = kafkaOptions.kafka();
            try (TopicReader<Capacity> reader = TopicReader.ofRanges(kafka, kafka.capacity(), bad -> {})) {
                reader.readSince(System.currentTimeMillis() - Fleet.FRESH_FOR.toMillis(), fleet::add);
            }
            List<Fit> fits = fleet.fits(
                    numaBound ? Demand.of(pod).boundToNuma() : Demand.of(pod), nodes, System.currentTimeMillis());
            Predicate<Fit> current = fit -> fit.node().equals(pod.getSpec().getNodeName());
            Table table = new Table("NODE", "FITS", "COPIES", "CPU HINTS (* PREFERRED)", "WHY NOT");
            for (Fit fit : fits) {
                table.add(
                        fit.node() + (current.test(fit) ? " (current)" : ""),
                        fit.fits() ? "yes" : "no",
                        fit.copies(),
                        fit.hints() == null
                                ? null
                                : fit.hints().stream()
                                        .map(hint -> hint.numaNodes() + (hint.preferred() ? "*" : ""))
                                        .collect(Collectors.joining(" ")),
                        fit.obstacles().stream().map(Enum::name).collect(Collectors.joining(", ")));
            }
            if (json) {
                fits.forEach(fit ->
                        output.json(Json.object(fit).put("fits", fit.fits()).put("current", current.test(fit))));
            } else {
                table.print(output.out());
            }
            return fits.stream().anyMatch(current.negate().and(Fit::fits)) ? 0 : 1;
        }
    }

    private Pod live(KubernetesClient client, String path) {
        int slash = path.indexOf('/');
        String space = slash > 0
                ? path.substring(0, slash)
                : requireNonNullElse(namespace, requireNonNullElse(client.getNamespace(), "default"));
        Pod pod = client.pods()
                .inNamespace(space)
                .withName(path.substring(slash + 1))
                .get();
        if (pod == null) {
            throw new BadInputException("there is no pod " + path.substring(slash + 1) + " in the namespace " + space);
        }
        return pod;
    }

    /** As the API server would, it takes a limit for a request that is left out. */
    static Pod manifest(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) > MAX_MANIFEST_BYTES) {
                throw new IOException("it is past the limit of 2 MiB");
            }
            JsonNode tree = tools.jackson.dataformat.yaml.YAMLMapper.shared()
                    .readTree(new org.snakeyaml.engine.v2.api.YamlUnicodeReader(in));
            if (!tree.path("kind").asString("").equals("Pod")
                    || !tree.path("spec").isObject()) {
                throw new IOException("it must hold one object of kind Pod, with a spec");
            }
            Pod pod = JsonMapper.shared().treeToValue(tree, Pod.class);
            pod.setMetadata(requireNonNullElse(pod.getMetadata(), new ObjectMeta()));
            Stream.concat(pod.getSpec().getContainers().stream(), pod.getSpec().getInitContainers().stream())
                    .map(Container::getResources)
                    .filter(Objects::nonNull)
                    .forEach(resources -> resources.getLimits().forEach(resources.getRequests()::putIfAbsent));
            Demand.of(pod);
            return pod;
        } catch (IOException | RuntimeException e) {
            throw new BadInputException(
                    "cannot read the pod in " + file + ": "
                            + (e instanceof NoSuchFileException ? "it does not exist" : ParseErrors.describe(e)),
                    e);
        }
    }
}
