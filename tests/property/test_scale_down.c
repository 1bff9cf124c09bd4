/* Seeded services under Cluster Autoscaler with seeded flags.  Both paths agree, no pool passes its limits,
 * and no scale-down passes a budget or strands a pod. */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { SERVICES = 4 };

static int pick(uint64_t seed, int question, int choices)
{
    return (int)(hash_mix(hash_mix(1, seed), (uint64_t)question) % (uint64_t)choices);
}

/* A peak at 100 s needs new nodes, and a trough from 400 s on leaves them underutilized.  Every CPU request
 * is the same, so a pod that the autoscaler found room for fits wherever the scheduler puts the others. */
static void write_service(uint64_t seed, int service, struct text *out)
{
    const int replicas[] = { 3, 8 + pick(seed, service, 6), 3 + pick(seed, 10 + service, 3) };
    const int times[] = { 0, 100 + 3 * service, 400 };
    for (size_t i = 0; i < ARRAY_LEN(times); i++)
        text_format(out,
                    "--- {kind: Deployment, metadata: {name: s%d, annotations: {podsim/at: %ds}}, spec: "
                    "{replicas: %d, "
                    "template: {metadata: {labels: {app: s%d}}, spec: {containers: [{resources: {requests: "
                    "{cpu: 1}}}]}}}}\n",
                    service, times[i], replicas[i], service);
    text_format(out,
                "--- {kind: PodDisruptionBudget, metadata: {name: s%d}, spec: {maxUnavailable: %d, selector: "
                "{matchLabels: {app: s%d}}}}\n",
                service, 1 + service % 2, service);
}

static void check_run(const struct run *run)
{
    char *actions = query_run(
        run, "SELECT min(value) > 0 FROM summary WHERE metric IN ('autoscaler.added', 'autoscaler.removed')");
    assert_string_equal(actions, "1");
    free(actions);
    assert_no_rows(run, "SELECT * FROM cost WHERE nodes NOT BETWEEN 1 AND 4");
    /* After each eviction, the service has its desired pods ready, less what its budget allows. */
    assert_no_rows(
        run,
        "SELECT * FROM evictions e JOIN pods gone USING (pod_id) WHERE "
        "(SELECT count(*) FROM pods p WHERE p.owner = gone.owner AND p.ready_s <= e.time_s AND "
        "coalesce(p.stopping_s, 1e9) > e.time_s) < (SELECT desired FROM replicas r WHERE r.name = gone.owner "
        "AND r.time_s <= e.time_s ORDER BY r.time_s DESC) - 1 - substr(gone.owner, 2) % 2");
    assert_no_rows(run, "SELECT * FROM evictions WHERE cause <> 'drain'");
    assert_no_rows(
        run, "SELECT * FROM pods WHERE outcome = 'pending' OR (replaces IS NOT NULL AND pending_s > 1)");
    char *counts = query_run(run, "SELECT value FROM summary WHERE metric IN ('autoscaler.added', "
                                  "'autoscaler.removed') ORDER BY metric");
    struct text recorded = { 0 };
    text_format(&recorded, "%zu; %zu", run->launches.len, run->node_removals.len);
    assert_string_equal(counts, text_string(&recorded));
    EACH (launch, run->launches)
        assert_true(launch->ready == launch->time + 20 * SECOND &&
                    strstr(launch->why, "fitted no node; the pool "));
    text_release(&recorded);
    free(counts);
}

static void check_seed(uint64_t seed)
{
    static const char *const expanders[] = { "least-waste", "random", "most-pods,least-nodes" };
    struct text manifests = { 0 };
    struct text policy = { 0 };
    for (int zone = 0; zone < 3; zone++)
        text_format(&manifests,
                    "--- {kind: Node, metadata: {name: n%d, labels: {agentpool: z%d, "
                    "topology.kubernetes.io/zone: z%d}}, "
                    "status: {allocatable: {cpu: %d, memory: 32Gi, pods: 110}}}\n",
                    zone, zone, zone, zone ? 6 : 4 + pick(seed, 20, 3));
    for (int service = 0; service < SERVICES; service++)
        write_service(seed, service, &manifests);
    text_format(
        &policy,
        "{kind: Pod, spec: {containers: [{name: cluster-autoscaler, args: ['--nodes=1:4:z0 --nodes=1:4:z1 "
        "--nodes=1:4:z2 --expander=%s --balance-similar-node-groups=%d --frequent-loops-enabled=%d "
        "--max-drain-parallelism=%d --scale-down-unneeded-time=%ds --scale-down-delay-after-add=1m "
        "--unremovable-node-recheck-timeout=30s --scale-down-utilization-threshold=0.%d']}]}}\n"
        "--- {kind: Policy, settings: {autoscaler.bootDelay: 20s, autoscaler.notReadyTime: %ds, "
        "pods.readyDelay: %ds, pods.stopDelay: %ds}}\n",
        expanders[pick(seed, 21, 3)], pick(seed, 22, 2), pick(seed, 23, 2), 1 + pick(seed, 24, 3),
        15 * pick(seed, 25, 3), 5 + pick(seed, 26, 4), 10 * pick(seed, 27, 3), 7 * pick(seed, 28, 3),
        4 * pick(seed, 29, 3));
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check_run);
    text_release(&manifests);
    text_release(&policy);
}

int main(void)
{
    return run_seeds("scale-down", 12, check_seed) != 0;
}
