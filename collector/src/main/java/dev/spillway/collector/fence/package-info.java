/** Writes the pods' fences and walls, and notes how to undo them. */
@NullMarked
package dev.spillway.collector.fence;

import org.jspecify.annotations.NullMarked;
