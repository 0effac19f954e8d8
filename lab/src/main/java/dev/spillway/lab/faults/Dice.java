package dev.spillway.lab.faults;

import java.util.Random;
import java.util.SplittableRandom;

/** The one source of chance in a simulation. No fault happens once it is calmed. */
final class Dice {
    /** A process died at this step. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super("crash", null, false, false);
        }
    }

    private final Random random;
    private boolean calm;

    Dice(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean fault(double chance) {
        return !calm && random.nextDouble() < chance;
    }

    void mayCrash(double chance) {
        if (fault(chance)) {
            throw new Crash();
        }
    }

    void calm() {
        calm = true;
    }
}
