package dev.spillway.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;

/** Fills a Mustache template. Every value is escaped, and loses its control characters. */
public final class Html {
    private Html() {}

    /** The template is a resource beside that class. */
    public static void write(Class<?> owner, String template, Object page, OutputStream out) throws IOException {
        try (Reader text = new InputStreamReader(requireNonNull(owner.getResourceAsStream(template)), UTF_8)) {
            new DefaultMustacheFactory() {
                @Override
                public void encode(String value, Writer writer) {
                    super.encode(Table.printable(value), writer);
                }
            }.compile(text, template)
                    .execute(new OutputStreamWriter(out, UTF_8), page)
                    .flush();
        }
    }
}
