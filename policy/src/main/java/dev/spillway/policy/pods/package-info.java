/** Turns Kubernetes objects into the facts that Spillway judges. */
@NullMarked
package dev.spillway.policy.pods;

import org.jspecify.annotations.NullMarked;
