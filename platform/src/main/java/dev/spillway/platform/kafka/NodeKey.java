package dev.spillway.platform.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spillway.model.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * A collector's secret, which tells its samples from those that another node writes in its name.
 *
 * <p>The key goes in a header of each sample, where no other collector can see it, since collectors may only write the
 * topic. Every reader adds the key's fingerprint to the sample's boot id. The ranker never mixes two boot ids, so a
 * decision rests on the samples of one key, and names it. The actuator compares that with the fingerprint in the node's
 * Lease, which only that node may write. The key itself is in no decision, bundle or log.
 */
public final class NodeKey {
    /** Marks the Leases that hold a fingerprint, which the chart's admission policy guards. */
    public static final String LEASE_LABEL = "spillway.dev/node-key";

    private static final String HEADER = "spillway.key";
    private static final char SEPARATOR = '@';
    private static final int BYTES = 16;

    private final String secret;

    private NodeKey(String secret) {
        this.secret = secret;
    }

    public static NodeKey generate() {
        byte[] bytes = new byte[BYTES];
        new SecureRandom().nextBytes(bytes);
        return new NodeKey(HexFormat.of().formatHex(bytes));
    }

    /** The key in that file, which is given a new one if it has none. */
    public static NodeKey keptIn(Path file) throws IOException {
        String kept = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
        if (kept.matches("[0-9a-f]{" + 2 * BYTES + "}")) {
            return new NodeKey(kept);
        }
        NodeKey key = generate();
        // A temporary file is readable by its owner alone.
        Path fresh =
                Files.writeString(Files.createTempFile(file.toAbsolutePath().getParent(), "key", null), key.secret);
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        return key;
    }

    /** What goes beside each sample. */
    public Map<String, String> headers() {
        return Map.of(HEADER, secret);
    }

    public String fingerprint() {
        return fingerprintOf(secret.getBytes(UTF_8));
    }

    /** The fingerprint in the boot id of a sample that was read from Kafka, or of a decision. */
    public static Optional<String> fingerprintIn(@Nullable String bootId) {
        return Optional.ofNullable(bootId)
                .filter(id -> id.indexOf(SEPARATOR) >= 0)
                .map(id -> id.substring(id.indexOf(SEPARATOR) + 1));
    }

    /** The sample with the fingerprint of the key that came with it. Fingerprints are public, so one that the sample itself claims is dropped. */
    static Sample stamp(Sample sample, Headers headers) {
        Header header = headers.lastHeader(HEADER);
        byte[] key = header == null ? null : header.value();
        String claimed = sample.bootId() == null ? "" : sample.bootId();
        int separator = claimed.indexOf(SEPARATOR);
        if (key == null && separator < 0) {
            return sample;
        }
        String kernels = separator < 0 ? claimed : claimed.substring(0, separator);
        return sample.withBootId(key == null ? kernels : kernels + SEPARATOR + fingerprintOf(key));
    }

    private static String fingerprintOf(byte[] key) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key), 0, BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }
}
