package dev.spillway.model.section;

import dev.spillway.model.HostCgroup;
import dev.spillway.model.Logged;
import dev.spillway.model.NodeFacts;
import dev.spillway.model.PodFacts;
import dev.spillway.model.PodSample;
import dev.spillway.model.Sample;
import dev.spillway.model.SectionChanges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One node's latest pod section, on which its next may build. Immutable.
 *
 * <p>Changes apply only to the very section that they were made from. After a lost one, samples have no pods until the
 * next whole section, so that nothing false is ever believed.
 */
public final class SectionChain {
    /** No changes are believed this long after their whole section, so a reader that starts this much earlier sees what any other does. */
    public static final Duration MAX_AGE = Duration.ofSeconds(330);

    public static final SectionChain NONE =
            new SectionChain(new Link(null, -1, Long.MIN_VALUE / 2, 0, 0), Roster.EMPTY, new byte[0], null, List.of());

    static final int HOST_COLUMNS = 4;
    private static final int MAX_HOST_CGROUPS = 1024;

    /** About what the pods and cgroups that were sent whole may take together, or changes could pile up without end. */
    static final long MAX_WEIGHT_BYTES = 8 << 20;

    /**
     * A sample with its pod section whole.
     *
     * @param broken true when its changes could not be applied, so that it has no pods
     */
    public record Step(SectionChain chain, Logged<Sample> sample, boolean broken) {}

    /** Which section this is, when its whole one was appended, and how much has been sent whole since. */
    record Link(@Nullable String bootId, long uptimeMillis, long startTimeMillis, int checksum, long weightBytes) {}

    final Link link;
    final Roster roster;
    final byte[] numbers;
    final @Nullable NodeFacts node;
    final List<HostCgroup> hostCgroups;

    private SectionChain(
            Link link, Roster roster, byte[] numbers, @Nullable NodeFacts node, List<HostCgroup> hostCgroups) {
        this.link = link;
        this.roster = roster;
        this.numbers = numbers;
        this.node = node;
        this.hostCgroups = hostCgroups;
    }

    /** Takes the node's samples in order. */
    public Step with(Logged<Sample> logged) {
        Sample sample = logged.value();
        SectionChanges changes = sample.changes();
        if (changes == null) {
            return new Step(this, logged, false);
        }
        List<PodSample> pods = sample.pods();
        if (pods != null) {
            Section section = new Section(pods.size(), 64 * pods.size(), 0);
            pods.forEach(section::addWhole);
            sample.hostCgroups().forEach(cgroup -> section.weigh(cgroup.path()));
            Step whole = section.finish(logged, logged.timeMillis(), 0, sample.nodeFacts(), sample.hostCgroups(), null);
            return section.isTooLarge() ? new Step(NONE, whole.sample(), false) : whole;
        }
        boolean follows = changes.baseUptimeMillis() == link.uptimeMillis()
                && changes.baseChecksum() == link.checksum()
                && Objects.equals(sample.bootId(), link.bootId())
                && logged.timeMillis() - link.startTimeMillis() <= MAX_AGE.toMillis();
        try {
            return follows ? apply(logged, changes) : broken(logged);
        } catch (IndexOutOfBoundsException e) {
            return broken(logged);
        }
    }

    private Step broken(Logged<Sample> logged) {
        return new Step(this, at(logged, logged.value().withSection(null, null, List.of(), null)), true);
    }

    private Step apply(Logged<Sample> logged, SectionChanges changes) {
        Rows.Reader before = new Rows.Reader(numbers);
        Rows.Reader differences = new Rows.Reader(changes.numbers().toBytes());
        Section section =
                new Section(roster.size() + changes.freshPods().size(), numbers.length + 512, link.weightBytes());
        long[] row = new long[0];
        int dropped = 0;
        int fresh = 0;
        for (int old = 0; ; old++) {
            for (;
                    fresh < changes.freshRows().size() && changes.freshRows().get(fresh) == section.pods.size();
                    fresh++) {
                section.addWhole(changes.freshPods().get(fresh));
            }
            if (old == roster.size()) {
                break;
            }
            int width = PodNumbers.width(roster.form(old));
            row = row.length < width ? new long[width] : row;
            before.read(row, width);
            if (dropped < changes.droppedRows().size() && changes.droppedRows().get(dropped) == old) {
                dropped++;
            } else {
                differences.addTo(row, width);
                section.add(
                        PodNumbers.build(roster.facts(old), roster.form(old), row),
                        roster.nameless(old),
                        roster.form(old),
                        row);
            }
        }
        List<HostCgroup> cgroups = hostCgroups(differences, changes.freshHostCgroups());
        changes.freshHostCgroups().forEach(section::weigh);
        if (dropped < changes.droppedRows().size()
                || fresh < changes.freshPods().size()
                || !differences.isAtEnd()
                || section.isTooLarge()) {
            return broken(logged);
        }
        NodeFacts given = logged.value().nodeFacts();
        return section.finish(
                logged,
                link.startTimeMillis(),
                31 * link.checksum() + changes.numbers().hashCode(),
                given == null ? node : given,
                cgroups,
                dropped + fresh == 0 ? roster : null);
    }

    /** A row is a cgroup's place in the previous section, counted from 1, or 0 for the next fresh one; then what its three numbers changed by. */
    private List<HostCgroup> hostCgroups(Rows.Reader differences, List<String> freshPaths) {
        List<HostCgroup> cgroups = new ArrayList<>();
        long[] row = new long[HOST_COLUMNS];
        for (int fresh = 0; !differences.isAtEnd() && cgroups.size() < MAX_HOST_CGROUPS; ) {
            differences.read(row, HOST_COLUMNS);
            HostCgroup base =
                    row[0] == 0 ? new HostCgroup(freshPaths.get(fresh++), 0, 0, 0) : hostCgroups.get((int) row[0] - 1);
            cgroups.add(new HostCgroup(
                    base.path(),
                    base.heldBytes() + row[1],
                    base.gainedLatelyBytes() + row[2],
                    base.gainedInHoursBytes() + row[3]));
        }
        return List.copyOf(cgroups);
    }

    private static Logged<Sample> at(Logged<Sample> place, Sample sample) {
        return new Logged<>(place.partition(), place.offset(), place.timeMillis(), sample);
    }

    /** True when no sample appended at that time or later can build on it. */
    public boolean isSpent(long timeMillis) {
        return timeMillis - link.startTimeMillis() > MAX_AGE.toMillis();
    }

    /** A section that is being put together. */
    private static final class Section {
        private static final int OBJECT_BYTES = 32;

        private final List<PodSample> pods;
        private final List<PodFacts> nameless;
        private final List<PodSample> forms;
        private final Rows.Writer numbers;
        private int freshChecksum;
        private long weightBytes;

        Section(int expectedPods, int expectedBytes, long weightBytes) {
            pods = new ArrayList<>(expectedPods);
            nameless = new ArrayList<>(expectedPods);
            forms = new ArrayList<>(expectedPods);
            numbers = new Rows.Writer(expectedBytes);
            this.weightBytes = weightBytes;
        }

        void addWhole(PodSample pod) {
            long[] row = PodNumbers.of(pod);
            PodFacts facts = pod.facts();
            add(pod, Roster.nameless(facts), Canonical.of(PodNumbers.formOf(pod)), row);
            freshChecksum = 31 * (31 * freshChecksum + facts.uid().hashCode()) + Arrays.hashCode(row) + 1;
            weigh(facts.uid(), facts.name(), facts.namespace(), facts.ownerKind(), facts.ownerName());
            facts.labels().forEach(this::weigh);
            facts.annotations().forEach(this::weigh);
            pod.containers().forEach(container -> weigh(container.name()));
            weightBytes += (long) Long.BYTES
                    * (row.length + pod.boundNumaNodes().size() + pod.movedTo().size());
        }

        void weigh(@Nullable String... texts) {
            for (String text : texts) {
                weightBytes += text == null ? 0 : OBJECT_BYTES + text.length();
            }
        }

        boolean isTooLarge() {
            return pods.size() > Sample.MAX_PODS || weightBytes > MAX_WEIGHT_BYTES;
        }

        void add(PodSample pod, PodFacts namelessFacts, PodSample form, long[] row) {
            pods.add(pod);
            nameless.add(namelessFacts);
            forms.add(form);
            numbers.row(row, PodNumbers.width(form));
        }

        Step finish(
                Logged<Sample> logged,
                long startTimeMillis,
                int checksum,
                @Nullable NodeFacts node,
                List<HostCgroup> cgroups,
                @Nullable Roster unchanged) {
            Sample sample = logged.value();
            return new Step(
                    new SectionChain(
                            new Link(
                                    sample.bootId(),
                                    sample.uptimeMillis(),
                                    startTimeMillis,
                                    checksum + freshChecksum,
                                    weightBytes),
                            unchanged == null ? new Roster(pods, nameless, forms) : unchanged,
                            numbers.toBytes(),
                            node,
                            cgroups),
                    at(logged, sample.withSection(List.copyOf(pods), node, cgroups, null)),
                    false);
        }
    }
}
