/** Readers of the kernel's files under a configurable root. They parse by key, ignore unknown lines and never turn unknown into zero. */
@NullMarked
package dev.spillway.collector.kernel;

import org.jspecify.annotations.NullMarked;
