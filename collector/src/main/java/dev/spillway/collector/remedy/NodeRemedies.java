package dev.spillway.collector.remedy;

import static java.util.Objects.requireNonNull;

import dev.spillway.collector.fence.FenceLoop;
import dev.spillway.collector.fence.HoldReports;
import dev.spillway.collector.fence.PodFences;
import dev.spillway.collector.kernel.CgroupControls;
import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.HostReader;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.kernel.RemedyProbe;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.pods.WatchedPod;
import dev.spillway.collector.sampling.RemedyState;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.model.Hold;
import dev.spillway.model.Order;
import dev.spillway.model.PodFacts;
import dev.spillway.model.RemedyKind;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Support;
import dev.spillway.platform.service.RunningFlow;
import dev.spillway.platform.service.TaskHealth;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.platform.service.Threads;
import dev.spillway.policy.PolicySet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** All that a collector writes on its node. Fences and moves each have their own thread, since a move can block for a long time. */
public final class NodeRemedies implements RemedyState, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRemedies.class);
    private static final Duration MOVE_PERIOD = Duration.ofSeconds(1);

    private final Path root;
    private final @Nullable String cgroupRoot;
    private final ExecutorService writers = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "writing-cgroup");
        thread.setDaemon(true);
        return thread;
    });
    private final PodFences fences;
    private final HoldReports reports = new HoldReports();
    private final FenceLoop loop;
    private final MoveKeeper moves;
    private final Sinks.Many<Long> news = Sinks.many().multicast().directBestEffort();
    private final List<RunningFlow> flows = new ArrayList<>();
    private volatile Supplier<Optional<FenceLoop.Switches>> switches = Optional::empty;
    private volatile BooleanSupplier hasOrders = () -> false;
    private volatile int failingMoves;
    private Map<String, PodFacts> lastPods = Map.of();

    /** Takes over what the notes in that folder list. */
    public NodeRemedies(Path root, @Nullable String cgroupRoot, Path notesFolder) throws IOException {
        this.root = root;
        this.cgroupRoot = cgroupRoot;
        fences = new PodFences(notesFolder, writers);
        loop = new FenceLoop(root, notesFolder, fences, reports);
        moves = new MoveKeeper(Notes.in(notesFolder), writers);
    }

    /** With no {@code instructions}, as when the pods come from a file, there is no pause. */
    public void keepFences(Sampler sampler, @Nullable Instructions instructions, Telemetry telemetry) {
        switches = instructions == null ? () -> Optional.of(FenceLoop.Switches.NONE) : instructions::switches;
        TaskHealth health = new TaskHealth("keeping-fences");
        telemetry.readiness(health::problem);
        telemetry.gauge(
                "collector.fences", "Pods with a standing fence, whether or not they have reached it.", fences::count);
        Scheduler thread = Threads.blocking("keeping-fences", 1);
        Mono<?> tick = Threads.call(
                        thread, () -> loop.tick(sampler, switches.get().orElse(null)))
                .filter(Boolean::booleanValue)
                .doOnNext(changed -> news.tryEmitNext(0L));
        flows.add(new RunningFlow(
                thread,
                stop -> health.track(tick)
                        .then(Mono.defer(() -> Mono.delay(loop.pause(), Threads.timers())))
                        .repeat()
                        .takeUntilOther(stop)));
    }

    /** A round each second, and at once when the orders change. */
    public void keepMoves(
            MapWatch<List<Order>> watch, PodSource pods, Supplier<PolicySet> policy, Telemetry telemetry) {
        hasOrders = () -> watch.get().isPresent();
        TaskHealth health = new TaskHealth("keeping-moves");
        telemetry.readiness(health::problem);
        Scheduler thread = Threads.blocking("keeping-moves", 1);
        Mono<Integer> round = Threads.call(thread, () -> {
            Optional<List<Order>> orders = watch.get();
            return moves.isIdle(orders.orElse(List.of()))
                    ? 0
                    : moves.keep(moment(orders, pods, policy.get()), new CgroupControls(root, cgroupRoot))
                            .size();
        });
        // Overflow: of the wake-ups that come during a round, one is kept.
        flows.add(new RunningFlow(
                thread,
                stop -> Flux.merge(
                                1, Threads.ticks(MOVE_PERIOD), watch.changes().onBackpressureLatest())
                        .concatMap(wake -> health.track(round.doOnNext(count -> failingMoves = count)), 0)
                        .takeUntilOther(stop)));
    }

    private MoveKeeper.Moment moment(Optional<List<Order>> orders, PodSource pods, PolicySet policy) {
        pods.pods()
                .ifPresent(known -> lastPods = known.stream()
                        .map(WatchedPod::facts)
                        .collect(Collectors.toUnmodifiableMap(PodFacts::uid, facts -> facts, (first, again) -> first)));
        return new MoveKeeper.Moment(
                orders,
                lastPods,
                policy.forNode(pods.node().labels()),
                requireNonNull(HostReader.uptimeMillis(new KernelFiles(root)), "proc/uptime cannot be read"),
                System.currentTimeMillis());
    }

    @Override
    public RemedySupport support(KernelFiles files, CgroupLayout layout) {
        RemedySupport node = RemedyProbe.ofNode(files, layout);
        Support hold = switches.get()
                .map(set -> set.paused() ? Support.PAUSED : Support.READY)
                .orElse(Support.NO_ORDERS);
        return new RemedySupport(
                node.hold().allows() ? hold : node.hold(), hasOrders.getAsBoolean() ? node.move() : Support.NO_ORDERS);
    }

    @Override
    public InForce inForce(String uid) {
        return fences.inForce(uid, moves.inForce().get(uid));
    }

    @Override
    public List<Hold> holds() {
        return reports.all();
    }

    @Override
    public void delivered(List<Hold> holds) {
        reports.delivered(holds);
    }

    @Override
    public Flux<Long> news() {
        return news.asFlux();
    }

    @Override
    public int count(RemedyKind kind) {
        return kind == RemedyKind.HOLD ? reports.count() : moves.inForce().size();
    }

    @Override
    public int failing(RemedyKind kind) {
        return kind == RemedyKind.HOLD ? fences.failing() : failingMoves;
    }

    /** How many fences and moves the notes list. */
    public int noted() {
        return fences.count() + moves.noted().size();
    }

    /** What cannot be released stays in the notes. */
    public void releaseMoves() {
        moves.releaseAll(new CgroupControls(root, cgroupRoot))
                .forEach((uid, why) -> LOG.error("Could not release the move of pod {}: {}", uid, why));
    }

    /** Releases everything, fences first. */
    @Override
    public void close() {
        loop.close();
        moves.close();
        writers.shutdown();
        try {
            writers.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        fences.restoreAll();
        releaseMoves();
        flows.forEach(RunningFlow::close);
    }
}
