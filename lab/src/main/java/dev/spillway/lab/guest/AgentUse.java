package dev.spillway.lab.guest;

import dev.spillway.lab.rig.Scorecard;
import dev.spillway.model.Units;
import java.io.IOException;
import java.util.stream.Stream;

/** What a process in the guest had used at one moment. */
public record AgentUse(double uptimeSeconds, double cpuSeconds, double rssBytes) {
    /** Fails unless exactly one process has that name. */
    public static AgentUse of(Guest guest, String process) throws IOException {
        double[] numbers = Stream.of(guest.runChecked("timeout 20 sh -c 'until pidof " + process
                                + "; do sleep 1; done' >/run/agent; cd \"/proc/$(cat /run/agent)\"\n"
                                + "echo $(cut -d' ' -f1 ../uptime) $(cut -d' ' -f14,15,24 stat)")
                        .split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        return new AgentUse(numbers[0], (numbers[1] + numbers[2]) / 100, 4096 * numbers[3]);
    }

    public double coresSince(AgentUse earlier) {
        return (cpuSeconds - earlier.cpuSeconds) / (uptimeSeconds - earlier.uptimeSeconds);
    }

    public String since(AgentUse earlier) {
        return Units.bytes(rssBytes) + ", " + Scorecard.percent(coresSince(earlier));
    }
}
