package dev.spillway.lab.live;

import dev.spillway.model.QosClass;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;

/**
 * One pod of a scenario.
 *
 * @param mems the NUMA nodes that it is bound to; empty to leave that to the kubelet
 * @param squats true if the binding is lifted once it has its memory, as if it had first touched it there
 * @param load the arguments of lab/guest/load.c, or after "java", those of a JVM
 */
public record Workload(
        String name,
        QosClass qosClass,
        int requestMebibytes,
        String mems,
        boolean squats,
        boolean stubborn,
        String load) {
    public static Workload of(String name, QosClass qosClass, int requestMebibytes, String mems, String load) {
        return new Workload(name, qosClass, requestMebibytes, mems, false, false, load);
    }

    public static Workload batch(String name, String mems, String load) {
        return of(name, QosClass.BEST_EFFORT, 0, mems, load);
    }

    public Pod pod(String namespace, String javaImage) {
        List<String> words = List.of(load.split(" ", -1));
        boolean java = words.get(0).equals("java");
        Map<String, Quantity> amounts = Map.of(
                "memory",
                new Quantity(requestMebibytes + "Mi"),
                "cpu",
                new Quantity(qosClass == QosClass.GUARANTEED ? "1" : "100m"));
        return new PodBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(name)
                .addToLabels("app", name)
                .endMetadata()
                .withNewSpec()
                .withNodeName("guest")
                .withHostNetwork(true)
                .withDnsPolicy("Default")
                .withRestartPolicy("Never")
                .addNewVolume()
                .withName("run")
                .withNewHostPath("/run/lab", "Directory")
                .endVolume()
                .addNewVolume()
                .withName("data")
                .withNewHostPath("/data", "Directory")
                .endVolume()
                .addNewContainer()
                .withName("load")
                .withImage(java ? javaImage : "localhost/load:1")
                .withCommand(java ? List.of("java") : List.of())
                .withNewSecurityContext()
                .withRunAsUser(0L)
                .endSecurityContext()
                .withImagePullPolicy("Never")
                .withArgs(words.subList(java ? 1 : 0, words.size()))
                .addNewEnv()
                .withName("NAME")
                .withValue(name)
                .endEnv()
                .addNewEnv()
                .withName(stubborn ? "STUBBORN" : "MEEK")
                .withValue("1")
                .endEnv()
                .addNewVolumeMount()
                .withName("run")
                .withMountPath("/run/lab")
                .endVolumeMount()
                .addNewVolumeMount()
                .withName("data")
                .withMountPath("/data")
                .withReadOnly(true)
                .endVolumeMount()
                .withNewResources()
                .withRequests(qosClass == QosClass.BEST_EFFORT ? Map.of() : amounts)
                .withLimits(qosClass == QosClass.GUARANTEED ? amounts : Map.of())
                .endResources()
                .endContainer()
                .endSpec()
                .build();
    }
}
