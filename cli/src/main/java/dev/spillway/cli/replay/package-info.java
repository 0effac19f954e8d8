/** Runs history through the engine again, to prove it or to try another policy. */
@NullMarked
package dev.spillway.cli.replay;

import org.jspecify.annotations.NullMarked;
