package dev.spillway.ranker.engine;

/** Which of a rule's two thresholds applies. An episode opens at the strict one and closes only past the loose one. */
enum Edge {
    ENTER,
    LEAVE
}
