package dev.spillway.ranker.engine.detect;

/** Puts what a rule found into a form that a table can state. */
final class Findings {

    private Findings() {}

    static String verdict(Finding finding) {
        return finding instanceof Finding.Quiet quiet
                ? quiet.reason().name()
                : finding.getClass().getSimpleName();
    }
}
