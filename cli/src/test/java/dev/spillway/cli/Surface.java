package dev.spillway.cli;

import static dev.spillway.cli.Cli.spillway;
import static dev.spillway.cli.Inputs.BUNDLE;

import dev.spillway.platform.options.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/** Today's flags and JSON fields, in the notation of surface.txt. */
final class Surface {
    private Surface() {}

    static Set<String> today(Path scratch) throws IOException {
        Set<String> lines = new TreeSet<>();
        Commands.of(new Spillway())
                .getSubcommands()
                .forEach((name, command) -> command.getCommandSpec()
                        .optionsMap()
                        .keySet()
                        .forEach(flag -> lines.add("flag " + name + " " + flag)));
        // With no cgroups, sample has an unreadable file to list.
        Files.createSymbolicLink(scratch.resolve("proc"), Inputs.frame().resolve("proc"));
        Files.createSymbolicLink(
                Files.createDirectory(scratch.resolve("sys")).resolve("devices"),
                Inputs.frame().resolve("sys/devices"));
        Path host = scratch.resolve("host");
        Path service = Files.createDirectories(host.resolve("sys/fs/cgroup/backup.service"));
        Files.writeString(service.resolve("memory.current"), "1073741824");
        Files.writeString(service.resolveSibling("cgroup.controllers"), "memory");
        Files.createDirectory(service.resolveSibling("kubepods.slice"));
        Files.createSymbolicLink(host.resolve("proc"), scratch.resolve("proc"));
        Files.createSymbolicLink(host.resolve("sys/devices"), scratch.resolve("sys/devices"));
        spillway("sample", "--root", host, "-o=json")
                .json()
                .forEach(json -> walk("", json, (path, value) -> lines.add("json sample " + path)));
        Map.of(
                        "audit", spillway("audit", "--bundle", BUNDLE, "-o=json"),
                        "summary", spillway("audit", "--summary", "--bundle", BUNDLE, "-o=json"),
                        "explain", spillway("explain", "lab/leaker", "--bundle", BUNDLE, "-o=json"),
                        "replay", spillway("replay", BUNDLE, "-o=json"),
                        "status", spillway("status", "--bundle", BUNDLE, "-o=json"),
                        "sample", spillway("sample", "--root", scratch, "-o=json"))
                .forEach((name, ran) -> ran.json()
                        .forEach(json -> walk("", json, (path, value) -> lines.add("json " + name + " " + path))));
        return lines;
    }

    /** Visits every field, with a path such as ".candidates[].name". */
    private static void walk(String path, JsonNode node, BiConsumer<String, JsonNode> visitor) {
        if (node.isArray()) {
            node.forEach(item -> walk(path + "[]", item, visitor));
        }
        node.properties().forEach(field -> {
            visitor.accept(path + "." + field.getKey(), field.getValue());
            walk(path + "." + field.getKey(), field.getValue(), visitor);
        });
    }
}
