/** All that is done to a policy of an earlier release as it is read. */
@NullMarked
package dev.spillway.policy.upgrade;

import org.jspecify.annotations.NullMarked;
