package dev.spillway.platform.service;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends logs to stderr. Commands show Spillway's warnings alone; services also show their work and the libraries' errors. */
public final class Logs extends ContextAwareBase implements Configurator {
    /** The MDC key that ties a line to its decision. */
    public static final String DECISION_ID = "decisionId";

    /** Names come from tenants, and a control character in one could fake a line or steer a terminal. */
    private static final String CONTROLS = "[\\p{Cc}\\p{Cf}]";

    private static final String MESSAGE = "%replace(%msg){'" + CONTROLS + "',' '}";

    public enum Format {
        TEXT,
        JSON
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        install(context, pattern("%level: " + MESSAGE + "%n"), Level.OFF, Level.WARN);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    public static void forService(Format format) {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        JsonEncoder json = new JsonEncoder();
        json.setWithFormattedMessage(true);
        json.setWithMessage(false);
        json.setWithArguments(false);
        json.setWithContext(false);
        json.setWithSequenceNumber(false);
        json.setWithNanoseconds(false);
        Encoder<ILoggingEvent> encoder = format == Format.JSON
                ? json
                : pattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level " + MESSAGE + " %replace(%mdc){'" + CONTROLS
                        + "',' '}%n");
        install(context, encoder, Level.ERROR, Level.INFO);
        // It logs an error for each poll that BoundedConsumer ends early. Its other failures are thrown.
        context.getLogger("org.apache.kafka.clients.consumer.internals.CompletedFetch")
                .setLevel(Level.OFF);
    }

    private static PatternLayoutEncoder pattern(String pattern) {
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setPattern(pattern);
        return encoder;
    }

    private static void install(LoggerContext context, Encoder<ILoggingEvent> encoder, Level libraries, Level own) {
        encoder.setContext(context);
        encoder.start();
        ConsoleAppender<ILoggingEvent> stderr = new ConsoleAppender<>();
        stderr.setContext(context);
        stderr.setTarget("System.err");
        stderr.setEncoder(encoder);
        stderr.start();
        var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(stderr);
        root.setLevel(libraries);
        context.getLogger("dev.spillway").setLevel(own);
    }
}
