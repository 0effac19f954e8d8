/** Reads, checks and reloads the policy file. */
@NullMarked
package dev.spillway.policy.file;

import org.jspecify.annotations.NullMarked;
