/** Fixtures that the tests of several modules share. */
@NullMarked
package dev.spillway.testkit;

import org.jspecify.annotations.NullMarked;
