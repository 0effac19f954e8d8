/** Spillway beside the kubelet, earlyoom, oomd and systemd-oomd, on the same guest. */
@NullMarked
package dev.spillway.lab.peers;

import org.jspecify.annotations.NullMarked;
