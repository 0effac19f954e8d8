/** The actuator: checks each decision against the live cluster, writes its intent, and evicts. */
@NullMarked
package dev.spillway.actuator;

import org.jspecify.annotations.NullMarked;
