/** The decision engine: a pure function of policy, a node's state and its next sample. No clock, no I/O. */
@NullMarked
package dev.spillway.ranker.engine;

import org.jspecify.annotations.NullMarked;
