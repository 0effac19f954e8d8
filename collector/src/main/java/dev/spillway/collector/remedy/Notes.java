package dev.spillway.collector.remedy;

import dev.spillway.model.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * What the keeper of moves must not forget in a crash.
 *
 * @param saved by UID
 * @param deadlineUptimeMillis when each order dies, by its UID and decision
 */
public record Notes(Map<String, Saved> saved, Map<String, Long> deadlineUptimeMillis) {
    public static final Notes NONE = new Notes(Map.of(), Map.of());

    /**
     * One file that Spillway has written.
     *
     * @param earlier the value to put back
     * @param ours the value that it is writing and the one before, since a crash may leave either
     */
    public record Saved(String earlier, List<String> ours) {}

    /** Where notes outlive the process. */
    public interface Store {
        Notes load();

        void save(Notes notes) throws IOException;
    }

    /** A file that is replaced whole. */
    public static Store in(Path folder) {
        Path file = folder.resolve("move.json");
        return new Store() {
            @Override
            public Notes load() {
                try {
                    return Files.exists(file) ? JsonMapper.shared().readValue(file, Notes.class) : NONE;
                } catch (JacksonException e) {
                    throw new BadInputException(
                            "cannot read " + file
                                    + ", which lists the moves in force; clear them by hand as docs/remedies.md says, and delete it: "
                                    + e.getOriginalMessage(),
                            e);
                }
            }

            @Override
            public void save(Notes notes) throws IOException {
                Files.move(
                        Files.write(
                                folder.resolve("move.new"), JsonMapper.shared().writeValueAsBytes(notes)),
                        file,
                        StandardCopyOption.ATOMIC_MOVE);
            }
        };
    }
}
