/** Avro schemas, and the two encodings of a record: single-object and Confluent's. */
@NullMarked
package dev.spillway.wire;

import org.jspecify.annotations.NullMarked;
