package dev.spillway.model;

/**
 * What became of a decision or of one of its candidates. INTENT is written ahead of every eviction request, and ORDER_INTENT ahead of every order and resize.
 * MOVED says that the order is published, and samples say whether the node has applied it. HELD repeats what the node reported.
 */
public enum Result {
    INTENT,
    EVICTED,
    GRACE_SHORTENED,
    ALREADY_GONE,
    ALREADY_TERMINATING,
    ALREADY_COVERED,
    BLOCKED_BY_PDB,
    MULTIPLE_PDBS,
    THROTTLED,
    FORBIDDEN,
    NAMESPACE_TERMINATING,
    DENIED_BY_WEBHOOK,
    UNKNOWN,
    NOT_EVICTED,
    PROTECTED,
    WRONG_NODE,
    NO_FIT,
    TOO_YOUNG,
    BACKED_OFF,
    GAVE_UP,
    BUDGET_EXCEEDED,
    BREAKER_OPEN,
    PAUSED,
    EXPIRED,
    API_UNAVAILABLE,
    INVALID,
    ORDER_INTENT,
    HELD,
    MOVED,
    RELEASED,
    /** The request went unanswered and the pod is gone, but nothing shows who removed it. Budgets count it. */
    PRESUMED_EVICTED,
    /** The actuator lacks the decision's schema, and did nothing for it. */
    UNREADABLE,
    /** Follows a RELIEVED: the kubelet evicted this cause. */
    EVICTED_BY_KUBELET,
    /** Follows a RELIEVED: this cause ran to its end, or failed. */
    EXITED,
    /** Nothing shows that the node itself wrote the samples behind the decision. */
    UNCONFIRMED,
    /** The API server has taken the higher limit. The kubelet has yet to grant it. */
    RESIZED,
    /** The kubelet has no room for an earlier resize now, and will try again. */
    RESIZE_DEFERRED,
    /** The pod cannot be resized in place, or not without harm. */
    RESIZE_INFEASIBLE,
    /** A ResourceQuota or a LimitRange forbids the higher limit. */
    OVER_QUOTA;

    /** True when it tells what became of a pod that Spillway did not remove. */
    public boolean isFate() {
        return this == EVICTED_BY_KUBELET || this == EXITED;
    }

    /** True when something that was asked for is known not to have been done, though it was still to do. */
    public boolean isRefusal() {
        return switch (this) {
            case INTENT,
                    ORDER_INTENT,
                    EVICTED,
                    GRACE_SHORTENED,
                    HELD,
                    MOVED,
                    RESIZED,
                    RELEASED,
                    ALREADY_GONE,
                    ALREADY_TERMINATING,
                    ALREADY_COVERED,
                    UNKNOWN,
                    PRESUMED_EVICTED,
                    EVICTED_BY_KUBELET,
                    EXITED -> false;
            default -> true;
        };
    }

    public boolean isIntent() {
        return this == INTENT || this == ORDER_INTENT;
    }
}
