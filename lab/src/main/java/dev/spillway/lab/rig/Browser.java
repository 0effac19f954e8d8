package dev.spillway.lab.rig;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A real Chromium with no window, at a laptop's width. It can reach nothing but loopback. */
public final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    public Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Tools.program("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-component-update",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--hide-scrollbars",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File(Tools.program("chromedriver")))
                        .build(),
                options);
        resize(800);
    }

    public void resize(int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 1366, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    /** Takes "light" or "dark". */
    public void prefer(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    public void open(String url) {
        driver.get(url);
    }

    public ChromeDriver driver() {
        return driver;
    }

    /** Waits for an element, by a CSS selector. */
    public WebElement find(String selector) {
        Tools.await(
                selector, () -> !driver.findElements(By.cssSelector(selector)).isEmpty());
        return driver.findElement(By.cssSelector(selector));
    }

    /** The text of every element that matches now. */
    public String text(String selector) {
        return String.valueOf(driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText).join(' ')", selector));
    }

    public void awaitText(String selector, String... texts) {
        Tools.await(
                selector + " to say " + List.of(texts), () -> Stream.of(texts).allMatch(text(selector)::contains));
    }

    /** The errors in its console since the last call, which include what a content security policy refused. */
    public List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(java.util.logging.Level.SEVERE))
                .map(LogEntry::getMessage)
                .toList();
    }

    public void photograph(Path file) throws IOException {
        Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
