package dev.spillway.cli.doctor;

import dev.spillway.actuator.kube.NodePages;
import dev.spillway.actuator.placement.CollectorNodes;
import dev.spillway.actuator.placement.NodeView;
import dev.spillway.cli.doctor.Check.Area;
import dev.spillway.cli.doctor.Check.Grade;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.NodeSystemInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the nodes on which Spillway, or its fences, cannot run as they do elsewhere. It knows a platform by what its Node objects say. */
final class Platforms {

    private static final Pattern TALOS = Pattern.compile("Talos \\(v(\\d{1,4})\\.(\\d{1,4}).*");

    private record Limit(Predicate<Node> applies, String finding, String mend) {
        Check on(List<String> nodes) {
            return new Check(
                    Area.PLATFORM,
                    Grade.WARN,
                    finding + ", on " + nodes.size() + " node(s): " + Check.named(nodes),
                    mend);
        }
    }

    private static final List<Limit> LIMITS = List.of(
            new Limit(
                    node -> node.getMetadata().getName().startsWith("gk3-"),
                    "GKE Autopilot refuses the collector's host mounts",
                    "Spillway cannot run there without a WorkloadAllowlist of your own. Use a Standard cluster."),
            new Limit(
                    node -> "fargate".equals(label(node, "eks.amazonaws.com/compute-type"))
                            || "virtual-kubelet".equals(label(node, "type")),
                    "Fargate and virtual nodes have no host for a collector to read",
                    "Their pods are unprotected. Leave them out with collector.nodeSelector."),
            new Limit(
                    node -> isTalosFrom(node, 12),
                    "Talos kills a pod when the machine stalls on memory, and a pod at its fence adds to that stall",
                    "Set collector.remedies=false, or take the machine-wide stall out of the triggerExpression in Talos' OOMConfig."),
            new Limit(
                    node -> osImage(node).matches(".*(CoreOS|Bottlerocket).*"),
                    "SELinux lets no ordinary container write a fence",
                    "The chart asks for the type spc_t, in collector.seLinuxOptions. If SpillwayRemedyFailing fires, name your system's type there."));

    private Platforms() {}

    static List<Check> check(KubernetesClient client, CollectorNodes meant) {
        Map<Limit, List<String>> found = new HashMap<>();
        NodePages.forEach(
                client,
                node -> LIMITS.stream()
                        .filter(limit -> limit.applies().test(node) && meant.includes(NodeView.of(node)))
                        .forEach(limit -> found.computeIfAbsent(limit, first -> new ArrayList<>())
                                .add(node.getMetadata().getName())));
        return found.isEmpty()
                ? List.of(new Check(
                        Area.PLATFORM, Grade.OK, "no node is of a platform that is known to limit Spillway", ""))
                : LIMITS.stream()
                        .filter(found::containsKey)
                        .map(limit -> limit.on(found.getOrDefault(limit, List.of())))
                        .toList();
    }

    private static boolean isTalosFrom(Node node, int minor) {
        Matcher version = TALOS.matcher(osImage(node));
        return version.matches()
                && (Integer.parseInt(version.group(1)) > 1 || Integer.parseInt(version.group(2)) >= minor);
    }

    private static String osImage(Node node) {
        return Optional.ofNullable(node.getStatus())
                .map(NodeStatus::getNodeInfo)
                .map(NodeSystemInfo::getOsImage)
                .orElse("");
    }

    private static String label(Node node, String key) {
        return node.getMetadata().getLabels().getOrDefault(key, "");
    }
}
