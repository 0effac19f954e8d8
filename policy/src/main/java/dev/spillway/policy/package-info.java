/** The policy as immutable records, and the judgements that ranker and actuator share. No I/O and no clock. */
@NullMarked
package dev.spillway.policy;

import org.jspecify.annotations.NullMarked;
