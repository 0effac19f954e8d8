/** Removes what an uninstalled Spillway left in the cluster. */
@NullMarked
package dev.spillway.cli.cleanup;

import org.jspecify.annotations.NullMarked;
