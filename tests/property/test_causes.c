/* Causes are checked by their cures, on seeded random clusters.  PODSIM_SEEDS=N tries more of them.
 *
 * Pods wait for a pool of partly filled nodes, beside a tainted pool with plenty of room.  The same pods are
 * then replayed with the pool's free room on one node.  That must end exactly the waits that were put down to
 * fragmentation. */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { MOST_WAITING = 24, NODE_SIZE = 16, LARGEST_FREE = 5 };

struct world {
    uint64_t seed;
    int nodes, waiting;
};

struct size {
    int cpu, memory;
};

static int pick(const struct world *world, uint64_t what, int which, int lowest, int highest)
{
    return lowest +
           (int)(hash_mix(hash_mix(world->seed, what), (uint64_t)which) % (uint64_t)(highest - lowest + 1));
}

static struct size free_on(const struct world *world, int node)
{
    return (struct size){ pick(world, 1, node, 1, LARGEST_FREE), pick(world, 2, node, 2, NODE_SIZE - 1) };
}

static void add_node(struct text *out, const char *name, int number, struct size size, const char *spec)
{
    text_format(out,
                "--- {kind: Node, metadata: {name: %s%d}, spec: {%s}, status: {allocatable: {cpu: %d, "
                "memory: %dGi, pods: 110}}}\n",
                name, number, spec, size.cpu, size.memory);
}

static void add_nodes(const struct world *world, bool pooled, struct text *out)
{
    struct size room = { 0 };
    add_node(out, "other", 0, (struct size){ 100, 100 }, "taints: [{key: other, effect: NoSchedule}]");
    for (int node = 0; node < world->nodes; node++) {
        struct size spare = free_on(world, node);
        room = (struct size){ room.cpu + spare.cpu, room.memory + spare.memory };
        if (pooled)
            continue;
        add_node(out, "n", node, (struct size){ NODE_SIZE, NODE_SIZE }, "");
        text_format(
            out,
            "--- {kind: Pod, metadata: {name: filler%d}, spec: {nodeName: n%d, priority: 9, containers: "
            "[{resources: {requests: {cpu: %d, memory: %dGi}}}]}}\n",
            node, node, NODE_SIZE - spare.cpu, NODE_SIZE - spare.memory);
    }
    if (pooled)
        add_node(out, "pooled", 0, room, "");
}

/* No pod fits any node's free room, and every pod fits an empty node.  A gang's pods arrive together. */
static void add_waiting(const struct world *world, bool in_gangs, struct text *out)
{
    for (int job = 0; job < world->waiting; job++) {
        int size = in_gangs ? pick(world, 3, job, 1, 3) : 1;
        text_format(
            out,
            "--- {kind: Job, metadata: {name: j%02d, annotations: {podsim/at: %ds, podsim/duration: 1h, "
            "podsim/gang-minimum: '%d'}}, spec: {parallelism: %d, completions: %d, template: {spec: "
            "{containers: "
            "[{resources: {requests: {cpu: %d, memory: %dGi}}}]}}}}\n",
            job, 10 + 3 * job, size, size, size, pick(world, 4, job, LARGEST_FREE + 1, NODE_SIZE - 4),
            pick(world, 5, job, 1, NODE_SIZE));
    }
}

static char *replay(const struct world *world, bool pooled, const char *policy_text, bool in_gangs,
                    const char *sql)
{
    struct text manifests = { 0 };
    struct error err;
    add_nodes(world, pooled, &manifests);
    add_waiting(world, in_gangs, &manifests);
    struct trace *trace = trace_of(text_string(&manifests));
    struct policy *policy = policy_of(policy_text, trace);
    struct replay_options options = { .seed = world->seed, .until = 10 * MINUTE };
    struct run *run = policy_run(policy, trace, &options, &err);
    options.reference = true;
    struct run *reference = pooled ? NULL : policy_run(policy, trace, &options, &err);
    assert_non_null(run);
    if (!pooled)
        assert_same_tables(run, reference);
    char *rows = query_run(run, sql);
    run_destroy(run);
    run_destroy(reference);
    policy_destroy(policy);
    trace_destroy(trace);
    text_release(&manifests);
    return rows;
}

static void check_seed(uint64_t seed)
{
    static const struct {
        const char *policy;
        bool in_gangs;
    } schedulers[] = {
        { POLICY("settings: {}"), false },
        { "{actions: allocate, tiers: [{plugins: [{name: gang}, {name: predicates}]}]}", true },
        { SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}], disabled: [{name: "
                    "PrioritySort}]}}}]"),
          true },
        { "{kind: BatchQueue}", true },
    };
    struct world world = { .seed = seed };
    world.nodes = pick(&world, 6, 0, 5, 20);
    world.waiting = pick(&world, 7, 0, 1, MOST_WAITING);
    const char *policy = schedulers[seed % ARRAY_LEN(schedulers)].policy;
    bool in_gangs = schedulers[seed % ARRAY_LEN(schedulers)].in_gangs;

    /* Each job's verdict is the cause of nearly all its wait; any other cause would be listed by its name. */
    char *expected = replay(
        &world, false, policy, in_gangs,
        "SELECT job, CASE cause WHEN 'fragmentation' THEN 'placed' WHEN 'shortage' THEN 'waits' ELSE cause "
        "END "
        "FROM (SELECT job, cause, sum(seconds) s FROM causes JOIN pods USING (pod_id) WHERE job NOT NULL "
        "GROUP BY 1, 2) JOIN (SELECT job, sum(pending_s) w FROM pods GROUP BY 1) USING (job) "
        "WHERE s > 0.9 * w ORDER BY 1");
    char *cured =
        replay(&world, true, policy, in_gangs,
               "SELECT job, iif(count(node) = count(*), 'placed', 'waits') FROM pods GROUP BY 1 ORDER BY 1");
    if (!strstr(policy, "BatchQueue"))
        assert_string_equal(expected, cured);
    /* In a strict order, a job that waits behind the head may do so on one node too. */
    assert_true(*expected);
    for (char *rest = expected, *verdict; (verdict = strsep(&rest, ";"));)
        if (!strstr(verdict, "behind") && !strstr(cured, verdict + (*verdict == ' ')))
            fail_msg("%s, but with the room in one piece: %s", verdict, cured);
    free(expected);
    free(cured);
}

int main(void)
{
    return run_seeds("pooled room", 60, check_seed) != 0;
}
