package dev.spillway.cli.doctor;

import dev.spillway.cli.doctor.Check.Area;
import dev.spillway.cli.doctor.Check.Grade;
import dev.spillway.platform.service.Failures;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says whether one node can have pods evicted on another, and what the cluster lacks to prevent it. */
final class Confinement {
    private static final int FIRST_MINOR_VERSION = 30;
    private static final String RISK = "a compromised node can have pods evicted on any other: ";

    private Confinement() {}

    static Check check(KubernetesClient client, String namespace) {
        try {
            String version = client.getKubernetesVersion().getGitVersion();
            Matcher minor = Pattern.compile("v1\\.(\\d{1,4})\\D.*").matcher(version);
            if (minor.matches() && Integer.parseInt(minor.group(1)) < FIRST_MINOR_VERSION) {
                return new Check(
                        Area.RBAC,
                        Grade.WARN,
                        RISK + "Kubernetes " + version
                                + " has no ValidatingAdmissionPolicy, and no node name in a pod's token",
                        "Both came in 1.30. Upgrade the cluster, and then run `helm upgrade`.");
            }
            return isGuarded(client, namespace)
                    ? new Check(Area.RBAC, Grade.OK, "only a node's own collector may write its Lease", "")
                    : new Check(
                            Area.RBAC,
                            Grade.WARN,
                            RISK + "no admission policy guards the Leases in the namespace " + namespace,
                            "Install or upgrade the chart with trustSamples=false.");
        } catch (KubernetesClientException e) {
            return new Check(
                    Area.RBAC,
                    Grade.WARN,
                    "cannot tell whether a node is confined to its own pods: " + Failures.describe(e),
                    "You need the right to list validatingadmissionpolicies and their bindings.");
        }
    }

    private static boolean isGuarded(KubernetesClient client, String namespace) {
        Map<String, String> labels =
                Map.of("app.kubernetes.io/name", "spillway", "app.kubernetes.io/component", "node-keys");
        var admission = client.admissionRegistration().v1();
        List<String> policies = admission.validatingAdmissionPolicies().withLabels(labels).list().getItems().stream()
                .filter(policy -> policy.getSpec()
                        .getMatchConstraints()
                        .getNamespaceSelector()
                        .getMatchLabels()
                        .containsValue(namespace))
                .map(policy -> policy.getMetadata().getName())
                .toList();
        return admission.validatingAdmissionPolicyBindings().withLabels(labels).list().getItems().stream()
                .anyMatch(binding -> policies.contains(binding.getSpec().getPolicyName())
                        && binding.getSpec().getValidationActions().contains("Deny"));
    }
}
