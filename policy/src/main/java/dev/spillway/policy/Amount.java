package dev.spillway.policy;

/** A size, given either in bytes or as a share of whatever it is applied to. */
public record Amount(double share, long bytes) {
    public long of(long wholeBytes) {
        return bytes + (long) (share * wholeBytes);
    }

    boolean isZero() {
        return share == 0 && bytes == 0;
    }
}
