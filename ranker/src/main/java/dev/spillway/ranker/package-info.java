/** The ranker: the stream around the engine, and the recovery of its state from the topics. */
@NullMarked
package dev.spillway.ranker;

import org.jspecify.annotations.NullMarked;
