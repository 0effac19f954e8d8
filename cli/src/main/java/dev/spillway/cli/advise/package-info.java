/** What to change so that it does not happen again: workloads' requests, and nodes that hold too much. */
@NullMarked
package dev.spillway.cli.advise;

import org.jspecify.annotations.NullMarked;
