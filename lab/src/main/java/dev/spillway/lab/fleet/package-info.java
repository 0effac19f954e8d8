/** A modelled dry run whose incidents are known. */
@NullMarked
package dev.spillway.lab.fleet;

import org.jspecify.annotations.NullMarked;
