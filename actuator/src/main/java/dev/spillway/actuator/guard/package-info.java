/** The ledger of evictions, and the guards that judge one more against it. No I/O and no clock. */
@NullMarked
package dev.spillway.actuator.guard;

import org.jspecify.annotations.NullMarked;
