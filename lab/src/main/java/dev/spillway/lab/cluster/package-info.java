/** The chart on a real kubelet, against three secured brokers, through faults, an upgrade and a rollback. */
@NullMarked
package dev.spillway.lab.cluster;

import org.jspecify.annotations.NullMarked;
