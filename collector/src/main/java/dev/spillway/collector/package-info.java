/** The collector: joins kernel readings with the node's pods and publishes them. It knows nothing of policy. */
@NullMarked
package dev.spillway.collector;

import org.jspecify.annotations.NullMarked;
