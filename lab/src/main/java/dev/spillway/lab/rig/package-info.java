/** Real parts for whole-system tests and measurements: processes, a control plane and a broker, all on loopback. */
@NullMarked
package dev.spillway.lab.rig;

import org.jspecify.annotations.NullMarked;
