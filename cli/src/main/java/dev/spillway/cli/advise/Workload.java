package dev.spillway.cli.advise;

import dev.spillway.model.PodFacts;
import dev.spillway.policy.Annotations;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The object at the top of a pod's owners, as far as the pod itself shows it. That is where its request is written. */
record Workload(String namespace, String kind, String name) {
    static final String STATIC_POD = "StaticPod";

    /** A CronJob names each Job after itself and the run's minute since 1970. That passed 26 million in 2019, which no date such as 20260301 does. */
    private static final Pattern CRON_RUN = Pattern.compile("(.+)-(2[6-9]|[3-9]\\d)\\d{6}");

    static Workload of(PodFacts pod, String node) {
        String namespace = pod.namespace();
        String kind = pod.ownerKind();
        String name = pod.ownerName();
        if ("Node".equals(kind) || pod.annotations().containsKey(Annotations.CONFIG_MIRROR)) {
            return new Workload(namespace, STATIC_POD, withoutSuffix(pod.name(), node));
        }
        if (kind == null || name == null) {
            return new Workload(namespace, "Pod", pod.name());
        }
        Matcher run = CRON_RUN.matcher(name);
        if (kind.equals("Job") && run.matches()) {
            return new Workload(namespace, "CronJob", run.group(1));
        }
        String rolloutHash = pod.labels().get("rollouts-pod-template-hash");
        if (kind.equals("ReplicaSet") && rolloutHash != null) {
            return new Workload(namespace, "Rollout", withoutSuffix(name, rolloutHash));
        }
        return new Workload(namespace, kind, name);
    }

    private static String withoutSuffix(String name, String suffix) {
        return name.replaceFirst("-" + Pattern.quote(suffix) + "$", "");
    }
}
