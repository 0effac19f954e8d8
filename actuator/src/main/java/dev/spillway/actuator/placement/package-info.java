/** Works out where else a pod could run. It does not predict the scheduler. */
@NullMarked
package dev.spillway.actuator.placement;

import org.jspecify.annotations.NullMarked;
