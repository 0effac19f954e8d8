package dev.spillway.platform.options;

import picocli.CommandLine.Option;

/** The flag that turns off the check that a node's samples came from that node. */
public final class TrustOption {
    @Option(
            names = "--trust-samples",
            description =
                    "Keep no Lease for each node, and evict without checking that a node wrote its own samples. Whoever can write samples can then have pods evicted on any node.")
    private boolean trusted;

    public boolean trustsSamples() {
        return trusted;
    }
}
