/** The emulated machine that lab/live, lab/peers, lab/cluster and lab/compose share, and the pods in it. */
@NullMarked
package dev.spillway.lab.guest;

import org.jspecify.annotations.NullMarked;
