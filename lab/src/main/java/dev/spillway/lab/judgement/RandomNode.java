package dev.spillway.lab.judgement;

import static dev.spillway.model.Units.GIB;

import dev.spillway.fences.Room;
import dev.spillway.lab.rig.ModelCollector;
import dev.spillway.model.Decision;
import dev.spillway.model.HostCgroup;
import dev.spillway.model.Kind;
import dev.spillway.model.Logged;
import dev.spillway.model.Sample;
import dev.spillway.model.ScopeId;
import dev.spillway.model.Units;
import dev.spillway.policy.Annotations;
import dev.spillway.policy.PolicySet;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.ranker.partition.NodeStates;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.ModelPod;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * One seeded node of 2 to 250 pods, 2 GiB to 2 TiB and 1 to 8 NUMA nodes, under the default policy with fences. Its neighbours jitter,
 * have heaps that swing, and are under or over their requests. After four to ten calm minutes its trouble, if any, begins at a rate
 * that would fill one scope in a second to three days, and at most at 10 GiB a second.
 *
 * <p>The node reacts: a pod stalls at its fence, dies at its wall, and exits a while after it is evicted. The run ends when the
 * trouble has, twenty seconds after the scope is exhausted, or twelve minutes after a culprit is first held.
 */
public final class RandomNode {
    private static final PolicySet POLICY = PolicyFiles.load("default");
    private static final String DAEMON = "system.slice/daemon.service";
    private static final double FASTEST_BYTES_PER_SECOND = 10.0 * GIB;
    private static final long AFTER_FIRST_HOLD_MILLIS = 720_000;

    /** What takes the memory. */
    public enum Trouble {
        NONE,
        /** One pod grows far past its request, and stops with the reserve untouched even if every heap peaks at once. */
        FITS,
        ONE_POD,
        MANY_PODS,
        /** It can be fenced, but not evicted. */
        DAEMON_SET,
        PROTECTED_POD,
        HOST_DAEMON;

        boolean canBeStopped() {
            return this != PROTECTED_POD && this != HOST_DAEMON;
        }
    }

    /**
     * How the policy did.
     *
     * @param named true when a decision named the culprit, or there was none
     * @param wrongVictims the healthy pods that were evicted, or killed at a wall
     * @param heldPodSeconds for how long healthy pods were held, of their {@code podSeconds}
     */
    public record Score(
            Trouble trouble,
            boolean exhausted,
            boolean named,
            Set<String> wrongVictims,
            double heldPodSeconds,
            double podSeconds,
            String node) {
        boolean isRight() {
            return named && wrongVictims.isEmpty() && !(exhausted && trouble.canBeStopped());
        }
    }

    private final Random random;
    private final int numaNodes;
    private final long numaBytes;
    private final ModelNode node;
    private final Trouble trouble;
    private final ScopeId scope;
    private final long hostBytes;
    private final double[] roomBytes;

    /** By pod, the size that it wants at a time in seconds. */
    private final Map<ModelPod, DoubleUnaryOperator> wanted = new LinkedHashMap<>();

    private final Set<ModelPod> culprits = new HashSet<>();
    private final Map<ModelPod, Long> exitMillis = new HashMap<>();
    private final Set<String> wrong = new TreeSet<>();
    private boolean named;

    private RandomNode(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        numaNodes = 1 + random.nextInt(8);
        numaBytes = Math.max(2 * GIB, (long) logUniform(2 * GIB, 2048 * GIB) / numaNodes);
        node = new ModelNode("seed-" + seed, numaNodes, numaBytes);
        trouble = Trouble.values()[random.nextInt(Trouble.values().length)];
        int choice = random.nextInt(trouble == Trouble.HOST_DAEMON ? 1 : numaNodes == 1 ? 2 : 3);
        scope = choice == 0
                ? ScopeId.MACHINE
                : choice == 1 ? ScopeId.PODS_LIMIT : new ScopeId(random.nextInt(numaNodes), false);
        hostBytes = (long) (numaBytes * random.nextDouble(0.01, 0.08));
        roomBytes = new double[numaNodes];
        Arrays.fill(roomBytes, 0.997 * (double) numaBytes - (double) hostBytes);
        IntStream.range(0, numaNodes)
                .forEach(id -> node.hostHolds(id, hostBytes).cache(id, (long) (numaBytes * random.nextDouble())));
    }

    public static Score run(long seed) {
        return new RandomNode(seed).run();
    }

    private double logUniform(double least, double most) {
        return Math.exp(random.nextDouble(Math.log(least), Math.log(most)));
    }

    private Score run() {
        int pods = (int) logUniform(2, 251);
        int growers = switch (trouble) {
            case NONE, HOST_DAEMON -> 0;
            case MANY_PODS -> 1 + random.nextInt(Math.min(20, pods - 1));
            default -> 1;
        };
        addNeighbours(pods - growers);
        double toFillBytes = toFillBytes();
        double calmSeconds = random.nextInt(240, 600);
        double fillSeconds = Math.max(logUniform(1, 3 * 86_400), toFillBytes / FASTEST_BYTES_PER_SECOND);
        addGrowers(growers, toFillBytes, calmSeconds, fillSeconds);
        return play(
                toFillBytes / fillSeconds,
                calmSeconds,
                trouble == Trouble.NONE ? 600 : fillSeconds,
                pods + " pods, " + numaNodes + " x " + Units.bytes((double) numaBytes) + ", " + scope.label() + ", "
                        + growers + " growing, full in " + Units.seconds(fillSeconds));
    }

    private Score play(double bytesPerSecond, double calmSeconds, double fillSeconds, String description) {
        ModelCollector collector = new ModelCollector(node, POLICY.base(), true);
        NodeStates ranker = new NodeStates();
        long endMillis = (long) (1000
                * (calmSeconds + (trouble == Trouble.FITS || trouble == Trouble.NONE ? 1 : 2) * fillSeconds + 120));
        double heldPodSeconds = 0;
        double podSeconds = 0;
        boolean exhausted = false;
        long sentMillis = 0;
        long stepMillis = 1000;
        for (long nowMillis = 0; nowMillis < endMillis; ) {
            nowMillis += stepMillis;
            advance(nowMillis, stepMillis, bytesPerSecond * Math.max(0, nowMillis / 1e3 - calmSeconds), bytesPerSecond);
            Sample sample = collector.tick();
            if (nowMillis - sentMillis >= 1000 || (!sample.holds().isEmpty() && nowMillis - sentMillis >= 200)) {
                sentMillis = nowMillis;
                collector.delivered();
                for (Decision decision : ranker.judge(POLICY, new Logged<>(0, nowMillis, nowMillis, sample))
                        .decisions()) {
                    carryOut(decision, nowMillis);
                }
            }
            Set<String> healthy = node.pods().stream()
                    .filter(pod -> !culprits.contains(pod))
                    .map(ModelPod::uid)
                    .collect(Collectors.toSet());
            heldPodSeconds += stepMillis
                    / 1e3
                    * (double) collector.holds().stream()
                            .filter(hold -> healthy.contains(hold.pod().uid()))
                            .count();
            podSeconds += stepMillis / 1e3 * healthy.size();
            exhausted |= collector.fences().rooms().stream()
                    .anyMatch(room -> room.headroomBytes() <= 0 && room.id().equals(scope));
            if (exhausted) {
                endMillis = Math.min(endMillis, nowMillis + 20_000);
            }
            if (collector.holds().stream()
                    .anyMatch(hold -> !healthy.contains(hold.pod().uid()))) {
                endMillis = Math.min(endMillis, nowMillis + AFTER_FIRST_HOLD_MILLIS);
            }
            if (!culprits.isEmpty() && culprits.stream().noneMatch(wanted::containsKey)) {
                endMillis = Math.min(endMillis, nowMillis + 60_000);
            }
            stepMillis = stepMillis(collector, nowMillis / 1e3 < calmSeconds - 1 ? 0 : bytesPerSecond);
        }
        return new Score(
                trouble,
                exhausted,
                named || trouble == Trouble.NONE || trouble == Trouble.FITS,
                wrong,
                heldPodSeconds,
                podSeconds,
                description);
    }

    /** As often as the collector would read every pod, which is when the room has moved by an eighth, and from ten times a second to once in ten. */
    private long stepMillis(ModelCollector collector, double bytesPerSecond) {
        Room room = collector.fences().rooms().stream()
                .filter(each -> each.id().equals(scope))
                .findFirst()
                .orElseThrow();
        double leftBytes = (double) Math.max(room.slackBytes(), room.bytes());
        long longestMillis = bytesPerSecond == 0 || room.bytes() <= room.slackBytes() ? 1000 : 9_700;
        return (long) Math.max(100, Math.min((double) longestMillis, 1000 * leftBytes / 8 / bytesPerSecond));
    }

    private void advance(long nowMillis, long stepMillis, double takenBytes, double bytesPerSecond) {
        node.pods().removeIf(pod -> exitMillis.getOrDefault(pod, Long.MAX_VALUE) <= nowMillis);
        wanted.keySet()
                .removeIf(pod -> pod.oomKills() > 0 || exitMillis.getOrDefault(pod, Long.MAX_VALUE) <= nowMillis);
        wanted.forEach((pod, size) -> {
            long bytes = (long) size.applyAsDouble(nowMillis / 1e3);
            double mostBytesPerSecond = culprits.contains(pod) ? bytesPerSecond : Double.MAX_VALUE;
            pod.shrinksTo(bytes).grows((long)
                    Math.min(mostBytesPerSecond, (double) (bytes - pod.heldBytes()) * 1000 / (double) stepMillis));
        });
        if (trouble == Trouble.HOST_DAEMON) {
            double allBytes = Arrays.stream(roomBytes).sum();
            IntStream.range(0, numaNodes)
                    .forEach(id -> node.hostHolds(
                            id, hostBytes + (long) (Math.min(takenBytes, 1.2 * allBytes) * roomBytes[id] / allBytes)));
            node.hostCgroups(
                    new HostCgroup(DAEMON, (long) takenBytes, (long) Math.min(takenBytes, 90 * bytesPerSecond), (long)
                            Math.min(takenBytes, 6 * 3600 * bytesPerSecond)));
        }
        node.advance(stepMillis);
        node.pods().stream()
                .filter(pod -> pod.oomKills() > 0 && !culprits.contains(pod))
                .forEach(pod -> wrong.add(pod.facts().name()));
    }

    /** An evicted pod exits within its grace period. Some use all of it. */
    private void carryOut(Decision decision, long nowMillis) {
        named |= (decision.kind() == Kind.HOLD || decision.kind() == Kind.NO_USEFUL_VICTIM)
                && decision.summary().contains(trouble == Trouble.HOST_DAEMON ? DAEMON : "apps/grower");
        if (decision.kind() == Kind.EVICT) {
            String uid = decision.candidates().get(0).pod().uid();
            node.pods().stream()
                    .filter(pod -> pod.uid().equals(uid) && !exitMillis.containsKey(pod))
                    .forEach(pod -> {
                        exitMillis.put(pod.terminating(30), nowMillis + random.nextInt(1000, 30_000));
                        wrong.addAll(
                                culprits.contains(pod)
                                        ? List.of()
                                        : List.of(pod.facts().name()));
                    });
        }
    }

    /** Together they hold 40 to 65% of each NUMA node at their peaks. Half are heaps that swing by up to 30%, and a quarter are bound. */
    private void addNeighbours(int count) {
        double[] weights =
                DoubleStream.generate(() -> logUniform(1, 50)).limit(count).toArray();
        double unitBytes = random.nextDouble(0.4, 0.65)
                * (double) numaBytes
                / Arrays.stream(weights).sum();
        for (int i = 0; i < count; i++) {
            ModelPod pod = node.pod("neighbour-" + i)
                    .interleaved()
                    .priority(random.nextInt(3) * 500)
                    .ownedBy("Deployment", "app-" + random.nextInt(1 + count / 3));
            int home = numaNodes > 1 && random.nextInt(4) == 0 ? random.nextInt(numaNodes) : -1;
            List<Integer> homes =
                    home < 0 ? IntStream.range(0, numaNodes).boxed().toList() : List.of(home);
            if (home >= 0) {
                pod.boundTo(home);
            }
            double peakBytes = weights[i] * unitBytes * homes.size();
            pod.requests((long) (peakBytes * List.of(0.0, 0.6, 0.9, 1.2, 2.0).get(random.nextInt(5))));
            double jitter = random.nextDouble(0.002);
            double swing = random.nextBoolean() ? random.nextDouble(0.02, 0.3) : 0;
            double periodSeconds = random.nextDouble(10, 60);
            double phase = random.nextDouble();
            DoubleUnaryOperator size = seconds -> peakBytes
                    * (1 - jitter * random.nextDouble() - swing * (1 - (seconds / periodSeconds + phase) % 1));
            wanted.put(pod, size);
            for (int id : homes) {
                roomBytes[id] -= peakBytes / homes.size();
                pod.holds(id, (long) (size.applyAsDouble(0) / homes.size()));
            }
        }
    }

    /** What is left of the scope when every neighbour is at its peak. */
    private double toFillBytes() {
        double bytes = scope.numaNode() == null ? Arrays.stream(roomBytes).sum() : roomBytes[scope.numaNode()];
        if (scope.podsLimit()) {
            double neighboursBytes = numaNodes * (0.997 * (double) numaBytes - (double) hostBytes) - bytes;
            bytes *= random.nextDouble(0.6, 0.9);
            node.podsLimit((long) (neighboursBytes + bytes));
        }
        return bytes;
    }

    /** Each has a request of up to a third of what it will take, or none. */
    private void addGrowers(int count, double toFillBytes, double calmSeconds, double fillSeconds) {
        double[] shares = random.doubles(count, 0.5, 1.5).toArray();
        double fitsBytes = 0.95
                * (toFillBytes
                        - (double) POLICY.base().reserve().of(numaBytes * (scope.numaNode() == null ? numaNodes : 1)));
        for (int i = 0; i < count; i++) {
            double ownBytes = toFillBytes * shares[i] / Arrays.stream(shares).sum();
            ModelPod pod = node.pod("grower-" + i)
                    .interleaved()
                    .priority(random.nextInt(3) * 500)
                    .ownedBy(trouble == Trouble.DAEMON_SET ? "DaemonSet" : "Job", "job-" + i)
                    .annotated(Annotations.PROTECT, String.valueOf(trouble == Trouble.PROTECTED_POD))
                    .requests(random.nextBoolean() ? 0 : (long) (ownBytes * random.nextDouble(1.0 / 3)));
            if (scope.numaNode() != null) {
                pod.boundTo(scope.numaNode()).holds(scope.numaNode(), 0);
            }
            wanted.put(
                    pod,
                    seconds -> Math.min(
                            trouble == Trouble.FITS ? fitsBytes : Double.MAX_VALUE,
                            ownBytes * Math.max(0, seconds - calmSeconds) / fillSeconds));
            culprits.addAll(trouble == Trouble.FITS ? List.of() : List.of(pod));
        }
    }
}
