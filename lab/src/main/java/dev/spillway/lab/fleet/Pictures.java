package dev.spillway.lab.fleet;

import dev.spillway.cli.history.Span;
import dev.spillway.cli.ui.PageServer;
import dev.spillway.cli.ui.UiPipeline;
import dev.spillway.lab.peers.DensityChart;
import dev.spillway.lab.rig.Browser;
import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Photographs the page in Chromium, on a modelled fleet. */
public final class Pictures {
    private static final long END_MILLIS = Instant.parse("2026-03-03T02:14:30Z").toEpochMilli();

    private Pictures() {}

    /** Writes every picture in docs. With a folder, it writes every view of the page there instead, in light and in dark. */
    public static void main(String[] args) throws IOException {
        if (args.length > 1 || (args.length == 1 && args[0].startsWith("-"))) {
            System.err.println("usage: lab/pictures [FOLDER]");
            System.exit(2);
        }
        try (UiPipeline pipeline =
                        UiPipeline.ofStored(ModelledFleet.enforcingUntil(END_MILLIS), Span.ALL, "A modelled fleet");
                PageServer server = new PageServer("127.0.0.1:0", Set.of(), pipeline);
                Browser browser = new Browser()) {
            browser.resize(880);
            browser.open(server.url());
            browser.find("main td");
            if (args.length == 0) {
                browser.photograph(Tools.ROOT.resolve("docs/fleet.png"));
                DensityChart.draw(Tools.ROOT.resolve("docs/density.jsonl"), Tools.ROOT.resolve("docs/density.png"));
            } else {
                everyView(browser, Files.createDirectories(Path.of(args[0])));
            }
            browser.errors().forEach(System.err::println);
        }
    }

    private static void everyView(Browser browser, Path folder) throws IOException {
        photograph(browser, folder, "fleet", "main td");
        browser.find("main td.name a").click();
        photograph(browser, folder, "node", "canvas");
        browser.find("nav a[href^='#/incidents']").click();
        photograph(browser, folder, "incidents", "a.story");
        browser.find("tr:last-child a.story").click();
        photograph(browser, folder, "incident", "canvas");
        browser.find("nav a[href^='#/workloads']").click();
        photograph(browser, folder, "workloads", "main td");
        browser.find("a[title$='/cache']").click();
        photograph(browser, folder, "workload", ".advice .tag");
        browser.find("nav a[href^='#/value']").click();
        photograph(browser, folder, "value", "main td");
    }

    private static void photograph(Browser browser, Path folder, String view, String awaited) throws IOException {
        browser.find("main[data-view=" + view + "]");
        browser.find(awaited);
        Tools.await("the samples", () -> !browser.text("main").contains("Reading its samples"));
        browser.resize(Math.max(800, browser.find("#app").getSize().getHeight()));
        for (String scheme : List.of("dark", "light")) {
            browser.prefer(scheme);
            browser.photograph(folder.resolve(view + "-" + scheme + ".png"));
        }
    }
}
