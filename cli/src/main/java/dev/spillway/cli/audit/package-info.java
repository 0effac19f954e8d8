/** Decisions joined with what came of them. */
@NullMarked
package dev.spillway.cli.audit;

import org.jspecify.annotations.NullMarked;
