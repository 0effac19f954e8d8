/** What the services share to run: Kafka flows, flags, probes, metrics and logs. */
@NullMarked
package dev.spillway.platform;

import org.jspecify.annotations.NullMarked;
