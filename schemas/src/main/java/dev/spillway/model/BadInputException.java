package dev.spillway.model;

/** Something an operator supplied cannot be used. The message names the cause, and commands exit 2 on it. */
public class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BadInputException(String message) {
        super(message);
    }

    public BadInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
