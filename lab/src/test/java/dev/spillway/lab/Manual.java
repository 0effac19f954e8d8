package dev.spillway.lab;

import dev.spillway.lab.rig.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README and the pages under docs, as text. */
final class Manual {
    private Manual() {}

    static List<String> pages() throws IOException {
        try (Stream<Path> files = Files.list(Tools.ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md"),
                            files.map(file -> "docs/" + file.getFileName())
                                    .filter(name -> name.endsWith(".md"))
                                    .sorted())
                    .toList();
        }
    }

    static String text(String page) throws IOException {
        return Files.readString(Tools.ROOT.resolve(page));
    }

    static List<MatchResult> find(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().toList();
    }

    /** What the first group matched, each time. */
    static List<String> words(String regex, String page) throws IOException {
        return find(regex, text(page)).stream().map(found -> found.group(1)).toList();
    }
}
