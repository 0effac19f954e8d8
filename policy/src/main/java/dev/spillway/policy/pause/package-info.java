/** The pause switch, which the actuator and the collectors obey. */
@NullMarked
package dev.spillway.policy.pause;

import org.jspecify.annotations.NullMarked;
