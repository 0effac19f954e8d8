package dev.spillway.actuator;

import dev.spillway.actuator.placement.Fleet;
import dev.spillway.policy.PolicySet;
import java.util.function.Supplier;

/**
 * What every walk works with.
 *
 * @param enforce false for dry-run everywhere
 */
public record Workbench(Cluster cluster, Journal journal, Fleet fleet, Supplier<PolicySet> policy, boolean enforce) {}
