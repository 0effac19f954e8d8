/** All that is done to a record of an earlier release as it is read. Nothing writes an earlier format. */
@NullMarked
package dev.spillway.wire.upgrade;

import org.jspecify.annotations.NullMarked;
