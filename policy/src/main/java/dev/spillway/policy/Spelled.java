package dev.spillway.policy;

/** An enum constant that operators write in a way of its own. */
public interface Spelled {
    String spelling();
}
