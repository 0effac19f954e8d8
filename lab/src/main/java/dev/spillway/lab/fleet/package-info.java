/** Modelled fleets whose incidents are known, and the pictures in the docs. */
@NullMarked
package dev.spillway.lab.fleet;

import org.jspecify.annotations.NullMarked;
