package dev.spillway.lab.guest;

import dev.spillway.model.QosClass;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.List;

/**
 * One pod in the guest, with a grace period of 30 s. It names an owner, since a bare pod is never evicted.
 *
 * @param limitMebibytes 0 for none
 * @param mems the NUMA nodes that it is bound to; empty for none
 * @param load the arguments of lab/guest/load.c, or after "java", those of a JVM
 * @param pace the work that its load tries to do each second; 0 if its speed is not judged
 */
public record Workload(
        String name, QosClass qosClass, int requestMebibytes, int limitMebibytes, String mems, String load, int pace) {
    public static final String JAVA = "/usr/local/java/bin/java";

    private static final String POD = """
            apiVersion: v1
            kind: Pod
            metadata:
              namespace: %1$s
              name: %2$s
              labels: {app: %2$s}
              ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %2$s, uid: %1$s-%2$s, controller: true}]
            spec:
              nodeName: guest
              hostNetwork: true
              dnsPolicy: Default
              restartPolicy: Never
              volumes:
                - {name: run, hostPath: {path: /run/lab}}
                - {name: data, hostPath: {path: /data}}
                - {name: usr, hostPath: {path: /usr}}
              containers:
                - name: load
                  image: localhost/load:1
                  imagePullPolicy: Never
                  command: %3$s
                  env: [{name: NAME, value: %2$s}]
                  resources: %4$s
                  livenessProbe: %5$s
                  volumeMounts:
                    - {name: run, mountPath: /run/lab}
                    - {name: data, mountPath: /data, readOnly: true}
                    - {name: usr, mountPath: /usr, readOnly: true}
            """;

    public static Workload of(String name, QosClass qosClass, int requestMebibytes, String mems, String load) {
        return new Workload(
                name,
                qosClass,
                requestMebibytes,
                qosClass == QosClass.GUARANTEED ? requestMebibytes : 0,
                mems,
                load,
                0);
    }

    public static Workload batch(String name, String mems, String load) {
        return of(name, QosClass.BEST_EFFORT, 0, mems, load);
    }

    public Workload paced(int workPerSecond) {
        return new Workload(name, qosClass, requestMebibytes, limitMebibytes, mems, load, workPerSecond);
    }

    public Workload unbound() {
        return new Workload(name, qosClass, requestMebibytes, limitMebibytes, "", load, pace);
    }

    public Workload limitedTo(int mebibytes) {
        return new Workload(name, qosClass, requestMebibytes, mebibytes, mems, load, pace);
    }

    /** {@code probe} is the command of an exec liveness probe, or empty for none. */
    public Pod pod(String namespace, String probe) {
        String resources = switch (qosClass) {
            case GUARANTEED -> "{limits: {cpu: 1, memory: " + requestMebibytes + "Mi}}";
            case BURSTABLE ->
                "{requests: {cpu: 50m, memory: " + requestMebibytes + "Mi}"
                        + (limitMebibytes > 0 ? ", limits: {memory: " + limitMebibytes + "Mi}}" : "}");
            default -> "{}";
        };
        String command = load.startsWith("java ") ? JAVA + load.substring("java".length()) : "/load " + load;
        String liveness = probe.isEmpty()
                ? "null"
                : "{exec: {command: " + words(probe) + "}, periodSeconds: 8, timeoutSeconds: 4, failureThreshold: 2}";
        return Serialization.unmarshal(POD.formatted(namespace, name, words(command), resources, liveness), Pod.class);
    }

    private static String words(String command) {
        return Serialization.asJson(List.of(command.split(" ", -1)));
    }

    public static List<String> names(List<Workload> workloads) {
        return workloads.stream().map(Workload::name).toList();
    }
}
