package dev.spillway.cli.release;

import dev.spillway.actuator.kube.KubeCluster;
import dev.spillway.actuator.kube.KubeOrders;
import dev.spillway.actuator.kube.PauseSwitch;
import dev.spillway.collector.NotesOption;
import dev.spillway.collector.RootOption;
import dev.spillway.collector.remedy.NodeRemedies;
import dev.spillway.model.BadInputException;
import dev.spillway.model.Order;
import dev.spillway.platform.options.NamespaceOption;
import dev.spillway.policy.pause.Releases;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "release",
        description =
                "End the holds and moves of a pod, of a node, or everywhere. Those pods get no fence until `resume`, so one that goes on growing is evicted. To prevent that, `pause` first.")
public final class ReleaseCommand implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "NAMESPACE/POD", description = "This pod.")
    private @Nullable String pod;

    @Option(names = "--node", paramLabel = "NAME", description = "Every pod of this node.")
    private @Nullable String node;

    @Option(names = "--all", description = "Every pod of every node.")
    private boolean all;

    @Option(
            names = "--here",
            description =
                    "On a node whose collector is gone, as root: put back the values noted in --remedy-dir. Needs no cluster.")
    private boolean here;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private RootOption root;

    @Mixin
    private NotesOption notes;

    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() {
        if (Stream.of(pod != null, node != null, all, here)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw new BadInputException("give one of NAMESPACE/POD, --node, --all and --here");
        }
        if (pod != null && !pod.matches("[-a-z0-9]+/[-.a-z0-9]+")) {
            throw new BadInputException("'" + pod + "' is not NAMESPACE/POD");
        }
        if (node != null && !node.matches("[a-z0-9][-.a-z0-9]*")) {
            throw new BadInputException("'" + node + "' is not a node's name");
        }
        if (here) {
            return releaseHere();
        }
        try (KubernetesClient client = KubeCluster.connect(Config.autoConfigure(null))) {
            KubeOrders orders = new KubeOrders(client, namespace.name());
            Pod found = pod == null ? null : find(client, pod);
            new PauseSwitch(client, namespace.name())
                    .release(
                            found != null
                                    ? Releases.ofPod(found.getMetadata().getUid())
                                    : node != null ? Releases.ofNode(node) : Releases.ALL);
            say((pod != null ? pod + " gets" : "The pods that are held now " + (all ? "" : "on " + node + " ") + "get")
                    + " no fence until `spillway resume`. The node records each release in the audit.");
            List<Order> removed = found != null
                    ? ofPod(orders, found)
                    : node != null ? orders.remove(node, order -> true) : orders.removeAll();
            removed.forEach(order -> say("Removed the order to " + order.kind().word() + " "
                    + (pod != null ? pod : "the pod " + order.uid()) + ", of decision " + order.decisionId() + "."));
        }
        return 0;
    }

    private static Pod find(KubernetesClient client, String path) {
        String[] names = path.split("/", -1);
        Pod found = client.pods().inNamespace(names[0]).withName(names[1]).get();
        if (found == null) {
            throw new BadInputException("there is no pod " + path);
        }
        return found;
    }

    private static List<Order> ofPod(KubeOrders orders, Pod found) {
        String itsNode = found.getSpec().getNodeName();
        return itsNode == null
                ? List.of()
                : orders.remove(
                        itsNode, order -> order.uid().equals(found.getMetadata().getUid()));
    }

    private int releaseHere() {
        NodeRemedies remedies = notes.openExisting(root);
        int noted = remedies.noted();
        remedies.close();
        say("Released " + (noted - remedies.noted()) + " of " + noted + " noted remedies.");
        return remedies.noted() == 0 ? 0 : 1;
    }

    private void say(String line) {
        spec.commandLine().getOut().println(line);
    }
}
