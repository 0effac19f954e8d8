/** Faults: a seeded simulation of the real logic, and then real processes. */
@NullMarked
package dev.spillway.lab.faults;

import org.jspecify.annotations.NullMarked;
