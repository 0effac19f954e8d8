package dev.spillway.policy.pods;

import java.nio.charset.CharacterCodingException;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.InvalidFormatException;

/** Says in one line where and why a Kubernetes object could not be read. It quotes no line, since one may hold a secret. */
public final class ParseErrors {
    private ParseErrors() {}

    public static String describe(Exception error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof CharacterCodingException) {
                return "it is not in UTF-8; save it as UTF-8";
            }
            if (cause instanceof MarkedYamlEngineException yaml) {
                return yaml.getProblemMark()
                                .map(mark -> "line " + (mark.getLine() + 1) + ": ")
                                .orElse("")
                        + yaml.getProblem();
            }
        }
        if (error instanceof InvalidFormatException format) {
            return format.getPath().stream()
                            .map(step -> step.getPropertyName() == null ? "" + step.getIndex() : step.getPropertyName())
                            .collect(Collectors.joining("."))
                    + " cannot be '" + format.getValue() + "'";
        }
        if (error instanceof JacksonException json
                && json.getLocation() != null
                && json.getLocation().getLineNr() > 0) {
            return "line " + json.getLocation().getLineNr() + ": " + json.getOriginalMessage();
        }
        return String.valueOf(error.getMessage()).lines().findFirst().orElse("");
    }
}
