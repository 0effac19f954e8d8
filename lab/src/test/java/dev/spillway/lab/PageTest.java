package dev.spillway.lab;

import static dev.spillway.model.Units.GIB;
import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.cli.demo.EmbeddedBroker;
import dev.spillway.cli.demo.Ports;
import dev.spillway.cli.history.Bundle;
import dev.spillway.cli.history.BundleWriter;
import dev.spillway.cli.history.Span;
import dev.spillway.cli.ui.PageServer;
import dev.spillway.cli.ui.UiPipeline;
import dev.spillway.lab.fleet.ModelledFleet;
import dev.spillway.lab.rig.Browser;
import dev.spillway.lab.rig.Tools;
import dev.spillway.model.Outcome;
import dev.spillway.model.PodRef;
import dev.spillway.model.RemedySupport;
import dev.spillway.model.Result;
import dev.spillway.platform.kafka.Kafka;
import dev.spillway.platform.kafka.Publisher;
import dev.spillway.platform.service.PeriodicTask;
import dev.spillway.platform.service.Resources;
import dev.spillway.testkit.ModelNode;
import dev.spillway.testkit.Records;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page in a real Chromium. */
class PageTest {
    private final Resources resources = new Resources();
    private final Browser browser = Fixtures.browser();

    @TempDir
    Path folder;

    @org.junit.jupiter.api.AfterEach
    void stop() {
        resources.close();
    }

    private String serve(UiPipeline pipeline) throws IOException {
        return resources
                .add(new PageServer("127.0.0.1:0", Set.of(), resources.add(pipeline)))
                .url();
    }

    private void go(String link, String view, String... texts) {
        browser.find(link).click();
        browser.awaitText("main[data-view=" + view + "]", texts);
        assertThat(browser.text("main")).doesNotContain("NaN", "undefined", "null");
    }

    @Test
    void everyViewOfABundleAndOfItsSavedCopy() throws IOException {
        Path bundle = folder.resolve("day.zip");
        BundleWriter.write(ModelledFleet.enforcingUntil(1_772_000_000_000L), Span.ALL, bundle);
        String url = serve(UiPipeline.ofStored(resources.add(new Bundle(bundle)), Span.ALL, "a bundle"));
        Path report = folder.resolve("report.html");
        assertThat(Fixtures.spillway("report", bundle.toString(), "--out", report.toString())
                        .exitCode())
                .isZero();

        for (String page : List.of(report.toUri() + "#/fleet", url)) {
            browser.open(page);
            browser.awaitText("tbody tr:first-child", "Blocked", "search/shard-", "a disruption budget forbids it");
            go("td.name a", "node", "NUMA 0", "Borrowed", "Held", "data/postgres-node-03", "Fence");
            browser.find("canvas");
            go("nav a[href^='#/incidents']", "incidents", "Stopped", "Could not help", "Open");
            go(
                    "tr:last-child a.story",
                    "incident",
                    "shop/importer-",
                    "and evicted it",
                    "Ranking",
                    "data/postgres-node-02",
                    "Headroom");
            go(".crumbs a[href^='#/workload']", "workload", "shop/Deployment/importer", "Mend the leak");
            go("nav a[href^='#/value']", "value", "By namespace", "GiB");
            assertThat(browser.text("#stopped, #not-stopped, #evictions")).isEqualTo("1 1 1");
        }
        browser.awaitText(".status", "Enforcing", "1 silent node", "node-08");
        go("nav a[href^='#/workloads']", "workloads", "data/StatefulSet/postgres");
        go("a[title$='/cache']", "workload", "Raise the request", "kubectl -n shop patch deployment cache");

        browser.open(url + "#/fleet?pool=general");
        browser.awaitText("main[data-view=fleet]", "node-02", "node-06");
        assertThat(browser.text("main")).doesNotContain("node-04");
        browser.find("body").sendKeys("/");
        browser.driver().switchTo().activeElement().sendKeys("cache");
        Tools.await(
                "the search",
                () -> browser.text("td.name a").equals("node-06")
                        && browser.driver().getCurrentUrl().endsWith("#/fleet?pool=general&q=cache"));
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void aLivePageFollowsTheFleetThroughABrokersRestart() throws IOException {
        int port = Ports.free();
        EmbeddedBroker first = resources.add(new EmbeddedBroker(folder, port, Map.of()));
        Kafka kafka = first.withTopics(2);
        browser.open(serve(UiPipeline.following(kafka, Span.ALL, null)));
        browser.awaitText("main", "No node has reported", "spillway doctor");

        String hostile = "<img src=x onerror=alert(1)>";
        ModelNode node = new ModelNode("node-1", 2, 16 * GIB).remedies(RemedySupport.READY);
        PodRef pod = node.pod(hostile)
                .in("shop")
                .ownedBy("Deployment", "cart")
                .requests(GIB)
                .boundTo(0)
                .holds(0, 4 * GIB)
                .grows(MIB)
                .facts()
                .ref();
        Publisher publisher = resources.add(new Publisher(kafka, Duration.ofSeconds(60)));
        resources.add(new PeriodicTask("node", Duration.ofMillis(500), () -> {
            node.advance(500);
            publisher.append(kafka.samples(), node.name(), node.sample(true), null);
        }));
        browser.awaitText("#app", "Nothing needs you", "node-1", "Live, ");
        go("td.name a", "node", "shop/" + hostile, "Headroom");
        go("nav a[href^='#/workloads']", "workloads", "shop/Deployment/cart");
        go("td.name a", "workload", hostile, "Too little data");
        go("nav a[href^='#/incidents']", "incidents", "No incidents");

        first.close();
        browser.awaitText("#stale", "cannot be read", "What you see is from");
        resources.add(new EmbeddedBroker(folder, port, Map.of()));
        recordEviction(publisher, kafka, node, pod);

        browser.awaitText("#app", hostile + " left too little memory", "evicted it", "Enforcing", "Live, ");
        assertThat(browser.text("#stale")).isEmpty();
        go("a.story", "incident", "Ranking", hostile);
        go("nav a[href^='#/value']", "value", "shop/Deployment/cart");
        assertThat(browser.text("#evictions")).isEqualTo("1");
        assertThat(browser.driver().findElements(org.openqa.selenium.By.tagName("img")))
                .isEmpty();
        assertThat(browser.errors()).isEmpty();

        resources.close();
        browser.awaitText("#stale", "server does not answer");
    }

    private static void recordEviction(Publisher publisher, Kafka kafka, ModelNode node, PodRef pod) {
        publisher.append(
                kafka.decisions(),
                node.name(),
                Records.evict("d", node.name(), System.currentTimeMillis(), Records.candidate(pod, true)),
                null);
        publisher.append(
                kafka.outcomes(),
                node.name(),
                new Outcome(
                        "d",
                        "d",
                        node.name(),
                        0,
                        Result.EVICTED,
                        false,
                        pod,
                        null,
                        true,
                        false,
                        0,
                        null,
                        "",
                        null,
                        null,
                        null),
                null);
    }
}
