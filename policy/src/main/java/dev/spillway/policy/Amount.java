package dev.spillway.policy;

/** A size, given in bytes, as a share of whatever it is applied to, or as the sum of both. */
public record Amount(double share, long bytes) {
    public long of(long wholeBytes) {
        return bytes + (long) (share * wholeBytes);
    }

    public boolean isZero() {
        return share == 0 && bytes == 0;
    }
}
