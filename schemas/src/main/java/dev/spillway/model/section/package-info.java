/** Pod sections that say only what changed, and their way back to whole ones. Nothing is rounded on the way. */
@NullMarked
package dev.spillway.model.section;

import org.jspecify.annotations.NullMarked;
