/** YAML as trees whose nodes remember their lines. */
@NullMarked
package dev.spillway.policy.yaml;

import org.jspecify.annotations.NullMarked;
