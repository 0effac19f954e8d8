package dev.spillway.cli.doctor;

import dev.spillway.cli.doctor.Check.Area;
import dev.spillway.cli.doctor.Check.Grade;
import dev.spillway.policy.pause.Pause;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the API server whether the accounts of a Helm release, or with null the caller, may do all that the services do. */
record Rights(
        KubernetesClient client, String namespace, @Nullable String release) {
    private record Right(String service, String verb, String group, String resource, String subresource) {}

    private static final List<Right> RIGHTS = List.of(
            new Right("collector", "list", "", "pods", ""),
            new Right("collector", "watch", "", "pods", ""),
            new Right("collector", "get", "", "nodes", ""),
            new Right("actuator", "get", "", "pods", ""),
            new Right("actuator", "create", "", "pods", "eviction"),
            new Right("actuator", "get", "", "nodes", ""),
            new Right("actuator", "list", "", "nodes", ""),
            new Right("actuator", "watch", "", "nodes", ""),
            new Right("actuator", "create", "events.k8s.io", "events", ""),
            new Right("actuator", "get", "", "configmaps", ""));

    private static final List<Right> LEASE_RIGHTS = List.of(
            new Right("collector", "create", "coordination.k8s.io", "leases", ""),
            new Right("collector", "patch", "coordination.k8s.io", "leases", ""),
            new Right("actuator", "get", "coordination.k8s.io", "leases", ""));
    private static final List<Right> TAINT_RIGHTS =
            List.of(new Right("actuator", "patch", "", "nodes", ""), new Right("actuator", "list", "", "pods", ""));
    private static final List<Right> REMEDY_RIGHTS = Stream.concat(
                    Stream.of("list", "watch").map(verb -> new Right("collector", verb, "", "configmaps", "")),
                    Stream.of("create", "update", "delete")
                            .map(verb -> new Right("actuator", verb, "", "configmaps", "")))
            .toList();

    List<Check> check() {
        List<Check> checks = new ArrayList<>();
        List<Check> missing = new ArrayList<>(missing(RIGHTS));
        Check confinement = Confinement.check(client, namespace);
        checks.add(confinement);
        if (confinement.grade() == Grade.OK) {
            missing.addAll(missing(LEASE_RIGHTS));
        }
        checks.addAll(missing);
        List<Right> forRemedies =
                REMEDY_RIGHTS.stream().filter(right -> !isAllowed(right)).toList();
        checks.add(new Check(
                Area.RBAC,
                Grade.OK,
                forRemedies.isEmpty()
                        ? "orders for remedies can be written and watched"
                        : "orders for remedies cannot be written or watched; only fences and moves need that, and collector.remedies=true grants it",
                ""));
        checks.add(new Check(
                Area.RBAC,
                Grade.OK,
                TAINT_RIGHTS.stream().allMatch(this::isAllowed)
                        ? "an evicted pod's replacement can be kept off its node"
                        : "an evicted pod's replacement may come straight back; keeping it off needs the rights to patch nodes and list pods, and enforce=true grants them",
                ""));
        if (missing.isEmpty()) {
            checks.add(new Check(
                    Area.RBAC,
                    Grade.OK,
                    (release == null ? "you have" : "the accounts of " + release + " have")
                            + " every right that the services need",
                    ""));
        }
        return checks;
    }

    /** A failed check for each right that is missing. */
    private List<Check> missing(List<Right> rights) {
        return rights.stream()
                .filter(right -> !isAllowed(right))
                .map(right -> new Check(
                        Area.RBAC,
                        Grade.FAIL,
                        "the " + right.service() + " may not " + right.verb() + " " + right.resource()
                                + (right.subresource().isEmpty() ? "" : "/" + right.subresource()),
                        "Install the chart with rbac.create=true, or grant this to its account."))
                .toList();
    }

    private boolean isAllowed(Right right) {
        boolean namespaced = Set.of("configmaps", "leases").contains(right.resource());
        ResourceAttributes attributes = new ResourceAttributesBuilder()
                .withVerb(right.verb())
                .withGroup(right.group())
                .withResource(right.resource())
                .withSubresource(right.subresource())
                .withNamespace(namespaced ? namespace : "")
                .withName(right.resource().equals("configmaps") && right.verb().equals("get") ? Pause.NAME : "")
                .build();
        if (release == null) {
            return client.authorization()
                    .v1()
                    .selfSubjectAccessReview()
                    .create(new SelfSubjectAccessReviewBuilder()
                            .withNewSpec()
                            .withResourceAttributes(attributes)
                            .endSpec()
                            .build())
                    .getStatus()
                    .getAllowed();
        }
        String account = "system:serviceaccount:" + namespace + ":" + release + "-" + right.service();
        return client.authorization()
                .v1()
                .subjectAccessReview()
                .create(new SubjectAccessReviewBuilder()
                        .withNewSpec()
                        .withUser(account)
                        .withResourceAttributes(attributes)
                        .endSpec()
                        .build())
                .getStatus()
                .getAllowed();
    }
}
