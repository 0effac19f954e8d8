package dev.spillway.lab.cluster;

import static java.util.Objects.requireNonNull;

import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.KafkaHistory;
import dev.spillway.cli.history.Span;
import dev.spillway.lab.guest.Guest;
import dev.spillway.lab.guest.GuestPods;
import dev.spillway.lab.rig.Authority;
import dev.spillway.lab.rig.ControlPlane;
import dev.spillway.lab.rig.Prometheus;
import dev.spillway.lab.rig.Scorecard;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Decision;
import dev.spillway.model.Outcome;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.TopicSetup;
import dev.spillway.platform.kafka.TopicTail;
import dev.spillway.platform.service.Resources;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** The steps of lab/cluster, each of which adds rows to one table. The upgrade and the rollback are those of docs/deploy.md. */
final class Drill {
    private static final String NEW = "image.tag=new";
    private static final String REMEDIES = ",collector.remedies=true";

    private final Scorecard scorecard = new Scorecard();
    private final long startNanos = System.nanoTime();
    private final List<Outcome> outcomes = new CopyOnWriteArrayList<>();
    private final AtomicInteger unreadable = new AtomicInteger();
    private final Path folder;
    private final Resources resources;
    private final Authority authority;
    private final Authority nextAuthority;
    private final Brokers brokers;
    private final ControlPlane plane;
    private final Webhook webhook;
    private final Release release;
    private final Guest guest;
    private final Leaks leaks;

    Drill(Path folder, Resources resources) throws IOException, InterruptedException, ExecutionException {
        this.folder = folder;
        this.resources = resources;
        authority = new Authority(folder.resolve("first-ca"));
        nextAuthority = new Authority(folder.resolve("second-ca"));
        plane = resources
                .add(new ControlPlane(folder))
                .withControllers("disruption", "garbage-collector-controller", "resourcequota");
        plane.startScheduler();
        brokers = new Brokers(folder.resolve("brokers"), authority, nextAuthority, resources);
        guest = resources.add(new Guest(
                folder,
                Stream.concat(Stream.of(plane.port()), brokers.guestPorts().stream())
                        .toList()));
        webhook = resources.add(new Webhook(folder, authority, plane));
        release = new Release(folder, plane, brokers);
        release.issueCredentials(authority, authority.certificate());
        // A changed ConfigMap or Secret would otherwise take over a minute to reach a pod.
        guest.join(plane, "syncFrequency: 15s\n", folder.resolve("images.tar"));
        guest.runChecked("systemd-run --slice=lab.slice lab-pin");
        leaks = new Leaks(plane, guest, resources.add(new GuestPods(plane, guest)), () -> outcomes);
        scorecard.heading("Step", "Seen", "At");
    }

    void install() throws IOException, InterruptedException {
        refuseABadPolicy();
        release.apply(Tools.ROOT, NEW + REMEDIES);
        followOutcomes();
        showStartedPods("Install");
    }

    void installPreviousAndUpgrade() throws IOException, InterruptedException {
        try (TopicSetup setup = new TopicSetup(brokers.as("admin"))) {
            setup.ensure(2, null);
        }
        followOutcomes();
        release.apply(folder.resolve("released"), "topics.create=false");
        showStartedPods("Install the previous release");
        leak("A leak under it", "before-upgrade", Result.EVICTED);
        refuseABadPolicy();
        release.apply(Tools.ROOT, NEW + REMEDIES);
        showStartedPods("Upgrade");
        leak(
                "A leak where the previous release spent the budget",
                "before-upgrade",
                Result.HELD,
                Result.BUDGET_EXCEEDED);
    }

    private void followOutcomes() {
        Kafka kafka = brokers.as("auditor");
        resources.add(new TopicTail<>(
                kafka,
                kafka.outcomes(),
                0,
                logged -> outcomes.add(logged.value()),
                bad -> unreadable.incrementAndGet()));
    }

    private void refuseABadPolicy() throws InterruptedException {
        List<String> before = release.containerIds();
        boolean refused = false;
        try {
            release.apply(Tools.ROOT, NEW + ",policy.protections.namespace[0]=data");
        } catch (IOException e) {
            refused = true;
        }
        String message = release.policyCheckMessage();
        row(
                refused
                        && message.contains("namespace")
                        && release.containerIds().equals(before),
                "A bad policy",
                message.lines().findFirst().orElse("not refused"));
    }

    void holdEvictAndWatch() throws IOException, InterruptedException {
        Map<String, Integer> ports = new HashMap<>();
        for (Pod pod : release.pods()) {
            ports.put(
                    pod.getSpec().getContainers().get(0).getName(),
                    guest.forward(
                            pod.getStatus().getPodIP(),
                            pod.getSpec()
                                    .getContainers()
                                    .get(0)
                                    .getPorts()
                                    .get(0)
                                    .getContainerPort()));
        }
        try (Prometheus prometheus = new Prometheus(folder, ports)) {
            Tools.await(
                    "the scrapes",
                    Duration.ofMinutes(3),
                    () -> prometheus.query("up == 1").size() == ports.size());
            leak("A leak", "calm", Result.HELD, Result.EVICTED);
            leak("A leak that a webhook guards", Webhook.GUARDED_NAMESPACE, Result.HELD, Result.DENIED_BY_WEBHOOK);
            List<String> queries = JsonMapper.shared()
                    .readTree(Tools.ROOT.resolve("k8s/chart/files/dashboard.json"))
                    .findValuesAsString("expr");
            List<String> empty = new ArrayList<>();
            for (String query : queries) {
                if (prometheus.query(query).isEmpty()) {
                    empty.add(query);
                }
            }
            row(
                    !queries.isEmpty() && empty.isEmpty(),
                    "Dashboard queries",
                    (queries.size() - empty.size()) + " of " + queries.size() + " have data "
                            + String.join("; ", empty));
        }
    }

    void loseABroker() throws IOException, InterruptedException, ExecutionException {
        brokers.killLeaderOfOutcomes();
        leak("A leak, with the leader of outcomes killed", "broker-lost", Result.HELD, Result.EVICTED);
        brokers.restartTheDead();
    }

    void rotateCertificates() throws IOException, InterruptedException {
        List<String> before = release.containerIds();
        release.issueCredentials(nextAuthority, authority.certificate() + nextAuthority.certificate());
        Tools.await(
                "the Secrets in the pods",
                Duration.ofMinutes(3),
                () -> guest.run(
                                "grep -c BEGIN /var/lib/kubelet/pods/*/volumes/kubernetes.io~secret/kafka/ca.crt | grep -c :2")
                        .strip()
                        .equals("" + Release.SERVICES.size()));
        brokers.rollTo(nextAuthority);
        leak("A leak, after a new authority replaced every certificate", "rotated", Result.HELD, Result.EVICTED);
        boolean same = release.containerIds().equals(before);
        row(same, "Pods through the rotation", same ? "none restarted" : "restarted");
    }

    void rollBack() throws IOException, InterruptedException {
        release.rollBackToFirst();
        showStartedPods("Roll back");
        // The previous release may be unable to read the newer outcomes. Those then count against every budget.
        leak("A leak where this release spent the budget", "broker-lost", Result.BUDGET_EXCEEDED);
    }

    /** Holds the topics against what the webhook saw, and returns the exit code. */
    int audit() throws IOException {
        KafkaHistory history = new KafkaHistory(brokers.as("auditor"));
        List<Decision> asked = new ArrayList<>();
        history.decisions(Span.ALL, logged -> asked.add(logged.value()));
        asked.removeIf(decision -> !decision.kind().asksForAction());
        Tools.await(
                "the last outcomes",
                () -> unanswered(asked) == 0
                        || System.currentTimeMillis()
                                > asked.get(asked.size() - 1).expiresAtMillis());
        row(
                !asked.isEmpty() && unanswered(asked) == 0 && unreadable.get() == 0,
                "Decisions with an outcome",
                (asked.size() - unanswered(asked)) + " of " + asked.size());
        Set<String> evicted = podsWith(Result.EVICTED);
        row(
                evicted.equals(webhook.allowedPods())
                        && podsWith(Result.INTENT).containsAll(evicted)
                        && evicted.stream().allMatch(name -> name.startsWith("leaker-")),
                "Evictions",
                "recorded " + evicted + ", requested " + new TreeSet<>(webhook.allowedPods()));
        BundleWriter.write(history, Span.ALL, folder.resolve("cluster.zip"));
        return scorecard.exitCode();
    }

    private long unanswered(List<Decision> asked) {
        Set<String> ended =
                outcomes.stream().filter(Outcome::last).map(Outcome::decisionId).collect(Collectors.toSet());
        return asked.stream().filter(decision -> !ended.contains(decision.id())).count();
    }

    private Set<String> podsWith(Result result) {
        return outcomes.stream()
                .filter(outcome -> outcome.result() == result)
                .map(outcome -> requireNonNull(outcome.pod()).name())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Adds to what was kept before, since a replaced pod's logs go with it. */
    void keepLogs() throws IOException {
        Files.writeString(
                folder.resolve("pods.log"),
                guest.run("tail -n 2000 /var/log/pods/spillway_*/*/*.log"),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    /** Where the eviction is to be refused, the kernel may kill the leaker. Only a fence can stop a leak that is not slow. */
    private void leak(String step, String namespace, Result... expected) throws IOException {
        Leaks.Report report = leaks.leakIn(namespace, List.of(expected).contains(Result.HELD) ? 30 : 5);
        boolean evicts = List.of(expected).contains(Result.EVICTED);
        row(
                report.results().containsAll(List.of(expected))
                        && (evicts ? report.oomKills() == 0 : !report.results().contains(Result.EVICTED)),
                step,
                report.text());
    }

    private void showStartedPods(String step) throws IOException {
        keepLogs();
        row(
                release.restarts() == 0,
                step,
                release.pods().stream()
                                .map(pod -> pod.getSpec()
                                        .getContainers()
                                        .get(0)
                                        .getImage()
                                        .replace("localhost/spillway-", ""))
                                .sorted()
                                .toList()
                        + " ready, " + release.restarts() + " restarts");
    }

    private void row(boolean met, String step, String seen) {
        scorecard.row(
                met,
                step,
                seen,
                Duration.ofNanos(System.nanoTime() - startNanos).toSeconds() + " s");
    }
}
