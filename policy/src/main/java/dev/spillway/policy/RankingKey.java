package dev.spillway.policy;

/** One link of a ranking chain. DESCHEDULER and KUBELET each stand for that project's whole order. */
public enum RankingKey implements Spelled {
    GROWTH("growth"),
    OVER_OWED("over-owed"),
    QOS_CLASS("qos.class"),
    QOS_LEVEL("qos.pod"),
    PRIORITY("priority.pod"),
    USAGE("mem.usage.container"),
    RSS("mem.rss.container"),
    NUMA_TOTAL("mem.total.numa.container"),
    DESCHEDULER("descheduler"),
    KUBELET("kubelet");

    private final String spelling;

    RankingKey(String spelling) {
        this.spelling = spelling;
    }

    @Override
    public String spelling() {
        return spelling;
    }
}
