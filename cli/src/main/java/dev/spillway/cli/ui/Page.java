package dev.spillway.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import dev.spillway.cli.text.Table;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * The one HTML page, with its libraries, scripts and styles inside it. Its content security policy allows exactly those, by their
 * hashes. A saved copy also holds its views' data, and may connect to nothing.
 */
final class Page {
    /** Control characters in a name could reorder the text around it, so they are left out. */
    static final JsonMapper JSON = JsonMapper.builder()
            .addModule(new SimpleModule()
                    .addSerializer(String.class, new ValueSerializer<String>() {
                        @Override
                        public void serialize(String text, JsonGenerator out, SerializationContext context) {
                            out.writeString(text.lines().map(Table::printable).collect(Collectors.joining("\n")));
                        }
                    })
                    .addKeySerializer(String.class, new ValueSerializer<String>() {
                        @Override
                        public void serialize(String key, JsonGenerator out, SerializationContext context) {
                            out.writeName(Table.printable(key));
                        }
                    }))
            .build();

    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final String PREACT = "/META-INF/resources/_static/htm/3.1.1/preact/standalone.umd.js";
    private static final String SCRIPT = joined(
            PREACT,
            UPLOT + "uPlot.iife.min.js",
            "format.js",
            "parts.js",
            "charts.js",
            "nodes.js",
            "incidents.js",
            "workloads.js",
            "value.js",
            "app.js");
    private static final String STYLE = joined(UPLOT + "uPlot.min.css", "page.css");
    private static final String SAVED_POLICY =
            "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; script-src " + hash(SCRIPT)
                    + "; style-src " + hash(STYLE);

    static final String SERVED_POLICY = SAVED_POLICY + "; connect-src 'self'; frame-ancestors 'none'";

    private Page() {}

    static byte[] served() {
        return fill(Map.of("script", SCRIPT, "style", STYLE));
    }

    static byte[] saved(Object data) {
        // No text in the data can then end its element.
        String json = JSON.writeValueAsString(data).replace("<", "\\u003c");
        return fill(Map.of("script", SCRIPT, "style", STYLE, "policy", SAVED_POLICY, "data", json));
    }

    private static byte[] fill(Map<String, String> values) {
        StringWriter html = new StringWriter();
        return new DefaultMustacheFactory()
                .compile(new StringReader(joined("page.mustache")), "page")
                .execute(html, values)
                .toString()
                .getBytes(UTF_8);
    }

    /** A browser takes a carriage return for a line feed before it hashes. */
    private static String joined(String... resources) {
        StringBuilder text = new StringBuilder();
        for (String resource : resources) {
            try (InputStream in = requireNonNull(Page.class.getResourceAsStream(resource), resource)) {
                text.append(new String(in.readAllBytes(), UTF_8).replace("\r", ""))
                        .append('\n');
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return text.toString();
    }

    private static String hash(String text) {
        return "'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text)) + "'";
    }
}
