package dev.spillway.lab.peers;

import dev.spillway.lab.guest.Guest;
import java.util.List;
import java.util.stream.Stream;

/**
 * One way to guard the guest, with one choice of settings.
 *
 * @param kubelet what is added to the kubelet's configuration
 * @param start the shell commands that start its agent
 * @param process the agent's process; empty if the kubelet is the only one
 */
record Arm(String name, String settings, String kubelet, String start, String process) {
    static final Arm KUBELET = kubelet("kubelet", "Defaults", "");
    static final Arm SPILLWAY = new Arm("Spillway", "Defaults", "", "", "java");

    /** Undoes what any arm has done, but for Spillway, which therefore comes last. */
    static final String STOP = """
            journalctl -u earlyoom -u oomd -u systemd-oomd >/out/peers.log
            systemctl stop earlyoom oomd systemd-oomd.socket systemd-oomd
            systemctl set-property --runtime kubepods.slice ManagedOOMMemoryPressure=auto
            systemctl set-property --runtime system.slice CPUWeight=10
            swapoff -a
            """;

    /** Both oomds ask for swap, at least as much as there is memory. Kubernetes shares it out by the pods' requests. */
    private static final String SWAP =
            "[ -e /swap ] || { fallocate -l 4G /swap; chmod 600 /swap; mkswap /swap; }; swapon /swap\n";

    private static final String LIMITED_SWAP = "memorySwap: {swapBehavior: LimitedSwap}\n";

    /** Runs for density alone, where swap could explain the oomds' lead. */
    static final Arm SPILLWAY_WITH_SWAP = new Arm("Spillway with swap", "Swap", LIMITED_SWAP, SWAP, SPILLWAY.process());

    private static final String OOMD = """
            cat >/etc/oomd/oomd.json <<END
            {"rulesets": [{"name": "pods",
              "detectors": [["pressure",
                {"name": "pressure_above", "args": {"cgroup": "kubepods.slice", "resource": "memory", "threshold": "%d", "duration": "%d"}},
                {"name": "memory_reclaim", "args": {"cgroup": "kubepods.slice", "duration": "10"}}]],
              "actions": [{"name": "kill_by_memory_size_or_growth",
                "args": {"cgroup": "kubepods.slice/kubepods-pod*,kubepods.slice/*/kubepods-*-pod*"}}]}]}
            END
            echo 'DAEMON_OPTS="--interval 1 --config /etc/oomd/oomd.json"' >/etc/default/oomd
            systemctl start oomd
            """;
    private static final String SYSTEMD_OOMD = """
            mkdir -p /etc/systemd/oomd.conf.d
            printf '[OOM]\\nDefaultMemoryPressureDurationSec=%2$ds\\n' >/etc/systemd/oomd.conf.d/99-lab.conf
            systemctl start systemd-oomd
            systemctl set-property --runtime kubepods.slice ManagedOOMMemoryPressure=kill ManagedOOMMemoryPressureLimit=%1$d%%
            oomctl >/out/oomctl.txt
            grep -q 'Pressure Duration: %2$ds' /out/oomctl.txt
            """;

    /** The settings that are tried for each peer. The first of each is the one compared. */
    static final List<List<Arm>> TRIED = List.of(
            List.of(tunedKubelet(400, 1.0), tunedKubelet(400, 0.9), tunedKubelet(0, 0.9)),
            List.of(earlyoom("-m 20,10"), earlyoom("-m 15,5"), earlyoom("-m 10,5")),
            List.of(oomd(5, 1), oomd(20, 3), oomd(60, 30)),
            List.of(systemdOomd(5, 1), systemdOomd(20, 3), systemdOomd(60, 30)));

    static final List<Arm> COMPARED = Stream.of(
                    Stream.of(KUBELET),
                    TRIED.stream().map(settings -> settings.get(0)),
                    Stream.of(SPILLWAY, SPILLWAY_WITH_SWAP))
            .flatMap(arms -> arms)
            .toList();

    boolean isSpillway() {
        return process.equals(SPILLWAY.process());
    }

    /** Only a soft threshold gives its victim time to shut down. With a factor of 1, MemoryQoS protects requests and slows nobody. */
    private static Arm tunedKubelet(int reservedMebibytes, double throttlingFactor) {
        return kubelet(
                "tuned kubelet",
                "MemoryQoS with a factor of " + throttlingFactor + ", kubeReserved " + reservedMebibytes
                        + "Mi, evictionSoft 500Mi",
                Guest.MEMORY_QOS + """
                        memoryThrottlingFactor: %s
                        kubeReserved: {memory: %dMi}
                        kernelMemcgNotification: true
                        evictionHard: {memory.available: 100Mi}
                        evictionSoft: {memory.available: 500Mi}
                        evictionSoftGracePeriod: {memory.available: 1s}
                        evictionMaxPodGracePeriod: 30
                        evictionPressureTransitionPeriod: 1s
                        """.formatted(throttlingFactor, reservedMebibytes));
    }

    /** The guest puts its pods before the kubelet for the CPUs, which would be unfair where the kubelet is the guard. */
    private static Arm kubelet(String name, String settings, String configuration) {
        return new Arm(
                name, settings, configuration, "systemctl set-property --runtime system.slice CPUWeight=100", "");
    }

    private static Arm earlyoom(String flags) {
        return new Arm(
                "earlyoom",
                flags,
                "",
                "echo \"EARLYOOM_ARGS='-r 3600 " + flags + "'\" >/etc/default/earlyoom; systemctl start earlyoom",
                "earlyoom");
    }

    private static Arm oomd(int percent, int seconds) {
        return new Arm(
                "oomd", pressure(percent, seconds), LIMITED_SWAP, SWAP + OOMD.formatted(percent, seconds), "oomd");
    }

    private static Arm systemdOomd(int percent, int seconds) {
        return new Arm(
                "systemd-oomd",
                pressure(percent, seconds),
                LIMITED_SWAP,
                SWAP + SYSTEMD_OOMD.formatted(percent, seconds),
                "systemd-oomd");
    }

    private static String pressure(int percent, int seconds) {
        return "Swap, and pressure over " + percent + "% for " + seconds + " s";
    }
}
