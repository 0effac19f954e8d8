package dev.spillway.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** The three calls of Confluent's REST API that Spillway needs. Callers cache the answers and retry. */
public final class SchemaRegistry {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int SCHEMA_NOT_FOUND = 40403;

    private final String baseUrl;
    private final Map<String, String> headers;
    private final boolean autoRegister;
    private final HttpClient http;

    /** {@code headers} go with every request, and hold any credentials. */
    public SchemaRegistry(URI url, Map<String, String> headers, boolean autoRegister, SSLContext tls) {
        this.baseUrl = url.toString().replaceAll("/+$", "");
        this.headers = Map.copyOf(headers);
        this.autoRegister = autoRegister;
        this.http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .sslContext(tls)
                .build();
    }

    int idOf(String subject, Schema schema) {
        String path = "/subjects/" + URLEncoder.encode(subject, UTF_8) + (autoRegister ? "/versions" : "");
        String body = JSON.createObjectNode().put("schema", schema.toString()).toString();
        Answer answer = call(request(path).POST(HttpRequest.BodyPublishers.ofString(body)));
        if (answer.status() == 404 && !autoRegister) {
            throw new RegistryUnavailableException(
                    "the schema is not registered under " + subject + ", and auto.register.schemas is false", null);
        }
        return answer.field("id").asInt();
    }

    Schema schemaOf(int id) {
        Answer answer = call(request("/schemas/ids/" + id).GET());
        // A 404 from a proxy or a wrong URL says nothing about the record. Only the registry's own code does.
        if (answer.status() == 404 && answer.body().path("error_code").asInt() == SCHEMA_NOT_FOUND) {
            throw new BadRecordException("the registry has no schema with id " + id);
        }
        String text = answer.field("schema").asText();
        try {
            return new Schema.Parser().parse(text);
        } catch (AvroRuntimeException e) {
            throw new BadRecordException("schema " + id + " is not an Avro schema", e);
        }
    }

    /** Throws unless the registry answers with these credentials. */
    public void check() {
        call(request("/subjects").GET()).requireSuccess();
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(baseUrl + path))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/vnd.schemaregistry.v1+json");
        headers.forEach(request::header);
        return request;
    }

    private Answer call(HttpRequest.Builder request) {
        try {
            HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
            boolean json =
                    response.headers().firstValue("Content-Type").orElse("").contains("json");
            return new Answer(response.statusCode(), json ? JSON.readTree(response.body()) : JSON.missingNode());
        } catch (IOException e) {
            throw new RegistryUnavailableException("cannot reach the schema registry at " + baseUrl + ": " + e, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RegistryUnavailableException("interrupted while calling the schema registry", e);
        }
    }

    private record Answer(int status, JsonNode body) {
        void requireSuccess() {
            if (status / 100 != 2) {
                throw new RegistryUnavailableException(
                        "the schema registry answered " + status + " "
                                + body.path("message").asText(),
                        null);
            }
        }

        JsonNode field(String name) {
            requireSuccess();
            if (!body.hasNonNull(name)) {
                throw new RegistryUnavailableException(
                        "the schema registry's answer has no " + name + "; check its URL", null);
            }
            return body.get(name);
        }
    }
}
