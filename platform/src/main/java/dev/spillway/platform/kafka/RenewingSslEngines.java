package dev.spillway.platform.kafka;

import java.security.KeyStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLEngine;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's own TLS, with the key and trust stores read again when their files change. A stock client keeps its first ones for life. */
public final class RenewingSslEngines implements SslEngineFactory {
    private static final Logger LOG = LoggerFactory.getLogger(RenewingSslEngines.class);

    private Map<String, Object> settings = Map.of();
    private DefaultSslEngineFactory current = new DefaultSslEngineFactory();
    private boolean warned;

    @Override
    public synchronized void configure(Map<String, ?> given) {
        settings = new HashMap<>(given);
        current = load();
    }

    private DefaultSslEngineFactory load() {
        DefaultSslEngineFactory fresh = new DefaultSslEngineFactory();
        fresh.configure(settings);
        return fresh;
    }

    /** Stores that cannot be read may be half written, so the last good ones stay, and the next connection tries again. */
    private synchronized DefaultSslEngineFactory renewed() {
        if (current.shouldBeRebuilt(settings)) {
            try {
                current = load();
                warned = false;
                LOG.info("Read Kafka's changed key and trust stores");
            } catch (KafkaException e) {
                if (!warned) {
                    LOG.warn(
                            "Kafka's key or trust store has changed and cannot be read. If its password changed too, restart this service");
                }
                warned = true;
            }
        }
        return current;
    }

    @Override
    public SSLEngine createClientSslEngine(String host, int port, String endpointIdentification) {
        return renewed().createClientSslEngine(host, port, endpointIdentification);
    }

    @Override
    public SSLEngine createServerSslEngine(String host, int port) {
        return renewed().createServerSslEngine(host, port);
    }

    @Override
    public boolean shouldBeRebuilt(Map<String, Object> next) {
        return renewed().shouldBeRebuilt(next);
    }

    @Override
    public Set<String> reconfigurableConfigs() {
        return renewed().reconfigurableConfigs();
    }

    @Override
    public KeyStore keystore() {
        return renewed().keystore();
    }

    @Override
    public KeyStore truststore() {
        return renewed().truststore();
    }

    @Override
    public synchronized void close() {
        current.close();
    }
}
