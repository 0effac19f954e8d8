/** The actuator's side of the Kubernetes API. */
@NullMarked
package dev.spillway.actuator.kube;

import org.jspecify.annotations.NullMarked;
