/* Seeded clusters under an autoscaler: both paths agree, bounds hold, and the costs add up. */
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

/* Only a new node of the pool `reserved` can take this pod.  That node is tainted and tiny, to keep the
 * random pods off it, and is unneeded once this pod has finished.  So every seed calls for a scale-up and a
 * scale-down. */
#define NEEDS_NEW_NODE                                                                                       \
    POD("needs-new-node", "1m", LASTS("20s"),                                                                \
        ", nodeSelector: {reserved: 'yes'}, tolerations: [{key: reserved, operator: Exists}]")

static void check_run(const struct run *run)
{
    char *actions = query_run(run, "SELECT metric FROM summary WHERE metric IN ('autoscaler.added', "
                                   "'autoscaler.removed') AND value > 0 ORDER BY 1");
    assert_string_equal(actions, "autoscaler.added; autoscaler.removed");
    free(actions);
    assert_no_rows(run, "SELECT * FROM cost WHERE pool = 'extra' AND nodes > 3");
    assert_no_rows(
        run, "SELECT * FROM summary WHERE metric = 'cost' AND abs(value - (SELECT total(cost_per_hour * "
             "(next_s - time_s)) / 3600 FROM (SELECT *, lead(time_s) OVER (PARTITION BY pool ORDER BY "
             "time_s) next_s FROM cost))) > 1e-6");
    /* Every node costs 2 an hour. */
    assert_no_rows(run,
                   "SELECT * FROM summary a, summary b WHERE a.metric = 'cost' AND b.metric = 'node_hours' "
                   "AND abs(a.value - 2 * b.value) > 1e-6");
    /* A node that the autoscaler added goes only by a drain, and takes no pod with it. */
    assert_no_rows(run, "SELECT * FROM evictions e JOIN changes c ON c.name = e.node AND c.time_s = e.time_s "
                        "WHERE cause = 'node-lost' AND change = 'drop' AND node LIKE '%-new-%'");
    assert_no_rows(run, "SELECT * FROM notes WHERE text LIKE 'runs were stopped%'");
}

static void check_seed(uint64_t seed)
{
    static const char *const expanders[] = { "least-waste", "most-pods", "price", "priority" };
    struct text manifests = { 0 };
    struct text policy = { 0 };
    random_manifests(seed, &manifests);
    text_format(&manifests, "%s", NEEDS_NEW_NODE);
    random_policy(seed, false, &policy);
    text_format(
        &policy,
        "\n---\n{kind: NodePools, expander: %s, prices: [{perHour: 2}], inferredPools: {min: %d, max: 6},"
        " pools: [{name: extra, max: 3, template: {allocatable: {cpu: 8, memory: 32Gi}}},"
        " {name: reserved, max: 1, template: {allocatable: {cpu: 1m, memory: 32Gi}, labels: {reserved: "
        "'yes'},"
        " taints: [{key: reserved, effect: NoSchedule}]}}]}\n"
        "---\n{kind: Policy, settings: {autoscaler: {scanInterval: 3s, bootDelay: 7s, "
        "scaleDownUnneededTime: %ds, scaleDownDelayAfterAdd: 10s}}}\n",
        expanders[seed % ARRAY_LEN(expanders)], (int)(seed / 4 % 2), (int)(seed % 3) * 10);
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check_run);
    text_release(&manifests);
    text_release(&policy);
}

int main(void)
{
    return run_seeds("autoscaler", 7, check_seed) != 0;
}
