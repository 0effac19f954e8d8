/** Where each pod's fence stands, and what happens at it. No I/O and no clock. */
@NullMarked
package dev.spillway.fences;

import org.jspecify.annotations.NullMarked;
