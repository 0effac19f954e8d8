/** What happened, read from Kafka, a bundle or a trace. Reading moves no consumer group's offsets. */
@NullMarked
package dev.spillway.cli.history;

import org.jspecify.annotations.NullMarked;
