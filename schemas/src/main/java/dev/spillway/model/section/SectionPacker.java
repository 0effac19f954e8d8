package dev.spillway.model.section;

import dev.spillway.model.HostCgroup;
import dev.spillway.model.Logged;
import dev.spillway.model.Packed;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.model.SectionChanges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns one node's pod sections into changes. It applies each as a reader will, and sends it whole unless the same comes out. */
public final class SectionPacker {
    /** Whole sections are a fifth of a calm node's traffic at this period. A reader that recovers goes back as far. */
    static final Duration CALM_PERIOD = Duration.ofMinutes(5);

    /** A reader that has lost a section is blind until the next whole one, which matters more under pressure. */
    static final Duration TROUBLED_PERIOD = Duration.ofSeconds(30);

    private SectionChain chain = SectionChain.NONE;

    /** The next section will be whole. Call it when a sample may not have arrived, or went to another partition. */
    public void restart() {
        chain = SectionChain.NONE;
    }

    /** Takes the node's samples in order. */
    public Sample pack(Sample sample, boolean troubled) {
        List<PodSample> pods = sample.pods();
        if (pods == null) {
            return sample;
        }
        long ageMillis = sample.uptimeMillis() - chain.link.startTimeMillis();
        if (ageMillis >= 0 && ageMillis < (troubled ? TROUBLED_PERIOD : CALM_PERIOD).toMillis()) {
            Sample packed = sample.withSection(
                    null,
                    Objects.equals(sample.nodeFacts(), chain.node) ? null : sample.nodeFacts(),
                    List.of(),
                    changes(pods, sample.hostCgroups()));
            SectionChain.Step step = follow(packed);
            if (step.sample().value().equals(sample)) {
                chain = step.chain();
                return packed;
            }
        }
        Sample whole = sample.withSection(pods, sample.nodeFacts(), sample.hostCgroups(), SectionChanges.START);
        chain = follow(whole).chain();
        return whole;
    }

    private SectionChain.Step follow(Sample sample) {
        return chain.with(new Logged<>(0, 0, sample.uptimeMillis(), sample));
    }

    private SectionChanges changes(List<PodSample> pods, List<HostCgroup> hostCgroups) {
        Map<String, Integer> oldRows = new HashMap<>();
        for (int old = 0; old < chain.roster.size(); old++) {
            oldRows.putIfAbsent(chain.roster.uid(old), old);
        }
        Rows.Reader before = new Rows.Reader(chain.numbers);
        Rows.Writer numbers = new Rows.Writer(32 * pods.size());
        List<Integer> dropped = new ArrayList<>();
        List<Integer> freshRows = new ArrayList<>();
        int next = 0;
        for (int row = 0; row < pods.size(); row++) {
            PodSample pod = pods.get(row);
            int old = oldRows.getOrDefault(pod.facts().uid(), -1);
            long[] now = PodNumbers.of(pod);
            if (old < next
                    || PodNumbers.width(chain.roster.form(old)) != now.length
                    || !PodNumbers.build(chain.roster.facts(old), chain.roster.form(old), now)
                            .equals(pod)) {
                freshRows.add(row);
                continue;
            }
            for (; next < old; next++) {
                dropped.add(next);
                read(before, next);
            }
            long[] was = read(before, next++);
            for (int column = 0; column < now.length; column++) {
                now[column] -= was[column];
            }
            numbers.row(now, now.length);
        }
        for (; next < chain.roster.size(); next++) {
            dropped.add(next);
        }
        List<String> freshPaths = addHostCgroups(hostCgroups, numbers);
        return new SectionChanges(
                chain.link.uptimeMillis(),
                chain.link.checksum(),
                List.copyOf(dropped),
                List.copyOf(freshRows),
                freshRows.stream().map(pods::get).toList(),
                freshPaths,
                new Packed(numbers.toBytes()));
    }

    private long[] read(Rows.Reader before, int old) {
        long[] row = new long[PodNumbers.width(chain.roster.form(old))];
        before.addTo(row, row.length);
        return row;
    }

    private List<String> addHostCgroups(List<HostCgroup> cgroups, Rows.Writer numbers) {
        List<String> known = chain.hostCgroups.stream().map(HostCgroup::path).toList();
        for (HostCgroup cgroup : cgroups) {
            int old = known.indexOf(cgroup.path());
            HostCgroup was = old < 0 ? new HostCgroup("", 0, 0, 0) : chain.hostCgroups.get(old);
            numbers.row(
                    new long[] {
                        old + 1L,
                        cgroup.heldBytes() - was.heldBytes(),
                        cgroup.gainedLatelyBytes() - was.gainedLatelyBytes(),
                        cgroup.gainedInHoursBytes() - was.gainedInHoursBytes()
                    },
                    SectionChain.HOST_COLUMNS);
        }
        return cgroups.stream()
                .map(HostCgroup::path)
                .filter(path -> !known.contains(path))
                .toList();
    }
}
