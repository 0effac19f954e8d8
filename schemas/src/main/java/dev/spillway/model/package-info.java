/** The immutable records that travel between the services. Each mirrors the Avro record of the same name. Unknown is null, never zero. */
@NullMarked
package dev.spillway.model;

import org.jspecify.annotations.NullMarked;
