/** Proves to the actuator which samples are this node's own. */
@NullMarked
package dev.spillway.collector.lease;

import org.jspecify.annotations.NullMarked;
