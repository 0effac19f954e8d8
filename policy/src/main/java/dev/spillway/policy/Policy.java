package dev.spillway.policy;

/** The effective policy for one node. Component names are the keys of the policy file; docs/policy.md explains each. */
public record Policy(
        boolean includeDeviceMemory,
        Rules.Freshness freshness,
        Rules.RunningOut runningOut,
        Rules.Thrashing thrashing,
        Rules.LastResort lastResort,
        Rules.SlowLeak slowLeak,
        Rules.Need need,
        Rules.Victims victims,
        KatalystRules katalyst,
        Protections protections,
        GraceCaps grace,
        Guards.Budgets budgets,
        Guards.WorkloadBackoff workloadBackoff,
        Guards.Breaker breaker,
        Guards.Enforcement enforcement,
        Guards.Tainting taint,
        Guards.NodeFit nodeFit) {}
