package dev.spillway.collector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.collector.kernel.CgroupLayout;
import dev.spillway.collector.kernel.FakeRoot;
import dev.spillway.collector.kernel.KernelFiles;
import dev.spillway.collector.pods.PodSource;
import dev.spillway.collector.sampling.CpuManager;
import dev.spillway.collector.sampling.FloorStore;
import dev.spillway.collector.sampling.Outgoing;
import dev.spillway.collector.sampling.RemedyState;
import dev.spillway.collector.sampling.Sampler;
import dev.spillway.collector.trace.Frames;
import dev.spillway.model.Hold;
import dev.spillway.model.HoldEnd;
import dev.spillway.model.Logged;
import dev.spillway.model.PodRef;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Sample;
import dev.spillway.platform.kafka.Outbox;
import dev.spillway.platform.service.Telemetry;
import dev.spillway.policy.file.PolicyFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

/** The collector's flow in virtual time, a tick a second. */
class CollectorPipelineTest {
    private final VirtualTimeScheduler time = VirtualTimeScheduler.getOrSet();
    private final Telemetry telemetry = new Telemetry("test");
    private final Sinks.Empty<Void> stop = Sinks.empty();
    private final List<Long> sendSeconds = new ArrayList<>();
    private final List<Long> capacitySeconds = new ArrayList<>();
    private final List<List<Sample>> batches = new ArrayList<>();
    private boolean compact;
    private Mono<?> broker = Mono.empty();
    private long fallKibibytesPerMilli;
    private RemedyState remedies = RemedyState.SWITCHED_OFF;

    @TempDir
    Path folder;

    @AfterEach
    void restoreRealTime() {
        VirtualTimeScheduler.reset();
    }

    private <T> Outbox<T> outbox(List<Long> sends) {
        return value -> {
            sends.add(time.now(TimeUnit.SECONDS));
            return broker.thenReturn(new Logged<>(0, sends.size() - 1, 0, value));
        };
    }

    private StepVerifier.Step<Long> offsets() {
        FakeRoot root = new FakeRoot(folder);
        Frames frames = () -> {
            root.write("proc/uptime", time.now(TimeUnit.MILLISECONDS) / 1e3 + " 0")
                    .node(
                            0,
                            "0-3",
                            (1 << 20) - fallKibibytesPerMilli * Math.min(2_000, time.now(TimeUnit.MILLISECONDS)));
            return Optional.of(folder);
        };
        CollectorPipeline pipeline = new CollectorPipeline(
                new Sampler(
                        "n",
                        PodSource.fixed(List.of()),
                        null,
                        null,
                        new FloorStore(),
                        remedies,
                        () -> PolicyFiles.load("default")),
                CpuManager.NONE,
                new Outgoing(compact),
                new CollectorPipeline.Outboxes(
                        "samples",
                        batch -> {
                            batches.add(batch);
                            return this.<Sample>outbox(sendSeconds).send(batch.get(batch.size() - 1));
                        },
                        outbox(capacitySeconds)),
                time,
                telemetry);
        return StepVerifier.withVirtualTime(
                        () -> pipeline.flow(Duration.ofSeconds(1), frames, stop.asMono())
                                .map(Logged::offset),
                        () -> time,
                        Long.MAX_VALUE)
                .expectSubscription();
    }

    @Test
    void eachTickIsPublishedAndCapacityEveryThirtySeconds() {
        offsets()
                .thenAwait(Duration.ofSeconds(61))
                .expectNextCount(62)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(capacitySeconds).containsExactly(0L, 30L, 60L);
        assertThat(telemetry.notReady()).isEmpty();
    }

    @Test
    void aCalmNodeSendsEveryTenSecondsAndLosesNoSample() {
        compact = true;

        offsets()
                .thenAwait(Duration.ofSeconds(30))
                .expectNextCount(4)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(sendSeconds).containsExactly(0L, 10L, 20L, 30L);
        assertThat(batches.stream().flatMap(List::stream))
                .hasSize(31)
                .extracting(Sample::uptimeMillis)
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(batches.get(1).get(9).pods()).isNull();
        assertThat(telemetry.scrape())
                .contains(
                        "spillway_collector_numa_headroom_bytes{node=\"n\",numa_node=\"0\"}",
                        "spillway_collector_node_size_bytes{node=\"n\"}");
    }

    @Test
    void aFallingNodeSendsEachSampleAtOnce() {
        compact = true;
        fallKibibytesPerMilli = 200;

        offsets()
                .thenAwait(Duration.ofSeconds(3))
                .expectNextCount(4)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(sendSeconds).containsExactly(0L, 1L, 2L, 3L);
    }

    @Test
    void afterALostBatchTheNextSectionIsWhole() {
        compact = true;

        offsets()
                .expectNext(0L)
                .then(() -> broker = Mono.error(new IOException("refused")))
                .thenAwait(Duration.ofSeconds(10))
                .then(() -> broker = Mono.empty())
                .thenAwait(Duration.ofSeconds(10))
                .expectNextCount(2)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(batches.get(batches.size() - 1)).last().matches(sample -> sample.pods() != null);
    }

    @Test
    void aSlowBrokerCostsTicksAndBuildsNoQueue() {
        offsets()
                .expectNext(0L)
                .then(() -> broker = Mono.delay(Duration.ofMillis(4_500)))
                .thenAwait(Duration.ofSeconds(2))
                .then(() -> broker = Mono.empty())
                .thenAwait(Duration.ofSeconds(5))
                .expectNext(1L, 2L, 3L, 4L)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(sendSeconds).containsExactly(0L, 1L, 5L, 6L, 7L);
    }

    @Test
    void aFailedSendIsDroppedCountedAndShownUntilTheNextSucceeds() {
        offsets()
                .expectNext(0L)
                .then(() -> broker = Mono.error(new IOException("refused")))
                .expectNoEvent(Duration.ofSeconds(2))
                .then(() -> assertThat(telemetry.notReady())
                        .singleElement()
                        .asString()
                        .contains("samples are not reaching samples", "refused"))
                .then(() -> broker = Mono.empty())
                .thenAwait(Duration.ofSeconds(1))
                .expectNext(3L)
                .then(stop::tryEmitEmpty)
                .verifyComplete();

        assertThat(telemetry.notReady()).isEmpty();
        assertThat(telemetry.scrape()).contains("spillway_collector_samples_total{result=\"dropped\"} 2.0");
    }

    @Test
    void aSendThatHangsIsGivenUpOn() {
        broker = Mono.never();
        offsets().expectNoEvent(Duration.ofSeconds(13)).then(stop::tryEmitEmpty).verifyComplete();

        assertThat(sendSeconds).containsExactly(0L, 6L, 12L);
    }

    @Test
    void stoppingAbandonsTheSampleInFlightAndReadsNoMore() {
        AtomicBoolean abandoned = new AtomicBoolean();
        broker = Mono.never().doOnCancel(() -> abandoned.set(true));
        offsets()
                .thenAwait(Duration.ofSeconds(2))
                .then(stop::tryEmitEmpty)
                .thenAwait(Duration.ofMinutes(1))
                .verifyComplete();

        assertThat(abandoned).isTrue();
        assertThat(sendSeconds).containsExactly(0L);
    }

    @Test
    void aHoldIsPublishedAtOnceAndAFloodOfThemAtMostFiveTimesASecond() {
        Sinks.Many<Long> news = Sinks.many().multicast().directBestEffort();
        fallKibibytesPerMilli = 200;
        remedies = new RemedyState() {
            @Override
            public RemedySupport support(KernelFiles files, CgroupLayout layout) {
                return RemedySupport.READY;
            }

            @Override
            public Flux<Long> news() {
                return news.asFlux();
            }
        };
        offsets()
                .thenAwait(Duration.ofMillis(2100))
                .then(() -> LongStream.range(0, 50).forEach(news::tryEmitNext))
                .thenAwait(Duration.ofSeconds(2))
                .then(stop::tryEmitEmpty)
                .thenConsumeWhile(offset -> true)
                .verifyComplete();

        assertThat(sendSeconds).filteredOn(second -> second == 2).hasSize(3);
        assertThat(sendSeconds).filteredOn(second -> second == 3).hasSize(1);
    }

    @Test
    void theEndOfAHoldIsSentAgainIfItsSampleRepeatsTheUptime() {
        Sinks.Many<Long> news = Sinks.many().multicast().directBestEffort();
        List<Hold> ended = new ArrayList<>();
        remedies = new RemedyState() {
            @Override
            public RemedySupport support(KernelFiles files, CgroupLayout layout) {
                return RemedySupport.READY;
            }

            @Override
            public List<Hold> holds() {
                return List.copyOf(ended);
            }

            @Override
            public void delivered(List<Hold> holds) {
                ended.removeAll(holds);
            }

            @Override
            public Flux<Long> news() {
                return news.asFlux();
            }
        };
        offsets()
                .thenAwait(Duration.ofSeconds(1))
                .then(() -> {
                    ended.add(new Hold(
                            new PodRef("uid", "lab", "leaker", "ReplicaSet/leaker"),
                            0,
                            false,
                            1,
                            null,
                            0,
                            1_000L,
                            HoldEnd.BY_OPERATOR));
                    news.tryEmitNext(0L);
                })
                .thenAwait(Duration.ofSeconds(2))
                .then(stop::tryEmitEmpty)
                .thenConsumeWhile(offset -> true)
                .verifyComplete();

        assertThat(batches.stream().flatMap(List::stream))
                .filteredOn(sample -> !sample.holds().isEmpty())
                .extracting(Sample::uptimeMillis)
                .containsExactly(1_000L, 2_000L);
    }
}
