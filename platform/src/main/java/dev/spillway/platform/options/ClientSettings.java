package dev.spillway.platform.options;

import dev.spillway.model.BadInputException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** Checks a file of Kafka client settings before a client does, since Kafka's own errors quote the text that it could not read. */
final class ClientSettings {
    /** Spillway sets its own, so a file that is shared with other programs may name any. */
    private static final Set<String> SERIALIZERS =
            Set.of(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG);

    private static final Pattern ANOTHER_SETTING =
            Pattern.compile("\\s(basic|bearer|bootstrap|sasl|schema|security|ssl)\\.[a-z0-9.]+\\s*=");

    private ClientSettings() {}

    /** Kafka ignores a key that it does not know, so a file with no readable key would mean plain text to localhost. */
    static void requirePlainKeys(Map<String, String> properties, Path file) {
        if (properties.keySet().stream().anyMatch(key -> key.contains("\0"))) {
            throw new BadInputException(
                    file
                            + " has zero bytes in its keys, as a file in UTF-16 does, and Kafka cannot read that. Save it as ASCII or ISO-8859-1");
        }
    }

    /** Lines that were folded into one put the credentials into a value that errors show, such as an address or a path. */
    static void requireOneOnEachLine(Map<String, String> properties, Path file) {
        if (properties.values().stream().anyMatch(ANOTHER_SETTING.asPredicate())) {
            throw new BadInputException(
                    file + " has several settings on one line; give each its own, as YAML's `|` does and `>` does not");
        }
    }

    /** An error names the file and keys that Kafka knows, and never a value. What a config provider fills in is left to Kafka. */
    static void check(Map<String, String> settings, Path file) {
        boolean hasProviders = settings.containsKey(AbstractConfig.CONFIG_PROVIDERS_CONFIG);
        Map<String, String> properties = new HashMap<>(settings);
        properties.keySet().removeAll(SERIALIZERS);
        properties.values().removeIf(value -> hasProviders && value.contains("${"));
        List<String> invalid = ProducerConfig.configDef().validate(properties).stream()
                .filter(value -> properties.containsKey(value.name())
                        && !value.errorMessages().isEmpty())
                .map(ConfigValue::name)
                .sorted()
                .toList();
        if (!invalid.isEmpty()) {
            throw new BadInputException(
                    file + " has a value that Kafka does not take, or a class that is not there, for "
                            + String.join(", ", invalid));
        }
        String jaas = properties.get(SaslConfigs.SASL_JAAS_CONFIG);
        String protocol = settings.getOrDefault(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, "");
        try {
            if (jaas != null && protocol.toUpperCase(Locale.ROOT).contains("SASL")) {
                JaasContext.loadClientContext(Map.of(SaslConfigs.SASL_JAAS_CONFIG, new Password(jaas)));
            }
        } catch (IllegalArgumentException | KafkaException e) {
            throw new BadInputException(
                    file
                            + ": sasl.jaas.config cannot be read. It takes one login module, as in `CLASS required username=\"...\" password=\"...\";`. In this file a quote inside a value is \\\\\" and a backslash is \\\\\\\\");
        }
    }
}
