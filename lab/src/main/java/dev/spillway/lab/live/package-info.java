/** Closes the loop: Spillway beside a real kubelet, on a guest with two NUMA nodes. */
@NullMarked
package dev.spillway.lab.live;

import org.jspecify.annotations.NullMarked;
