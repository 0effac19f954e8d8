/** How results are printed: tables, JSON and plain words. */
@NullMarked
package dev.spillway.cli.text;

import org.jspecify.annotations.NullMarked;
