/* What holds of every Volcano run, on seeded clusters, queues, gangs and configurations. */
#include "base/hash.h"
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

enum { QUEUES = 3, LIMITED_CPUS = 12 };

/* From 0 to below `bound`. */
static int roll(uint64_t *dice, int bound)
{
    *dice = hash_mix(*dice, 1);
    return (int)(*dice >> 33) % bound;
}

/* q0 has a capability; where queues are nested, so has the parent of q1 and q2. */
static void write_cluster(uint64_t *dice, struct text *out)
{
    static const char queue[] =
        "---\n{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: ";
    for (int group = 0; group < 2; group++)
        text_format(
            out,
            "---\n{kind: Node, metadata: {name: n%d, annotations: {podsim/count: %d, podsim/at: %ds}}, "
            "status: {allocatable: {cpu: %d, memory: 32Gi, pods: 8}}}\n",
            group, roll(dice, 8) ? 2 + roll(dice, 4) : 70, 40 * group, 4 + 2 * group);
    text_format(out, "%sp}, spec: {capability: {cpu: %d}, deserved: {cpu: 8}}}\n", queue, LIMITED_CPUS);
    for (int index = 0; index < QUEUES; index++) {
        text_format(out,
                    "%sq%d, annotations: {volcano.sh/hierarchy: root/%s/q%d, volcano.sh/hierarchy-weights: "
                    "1/1/%d}}, ",
                    queue, index, index ? "p" : "o", index, 1 + index);
        text_format(out, "spec: {weight: %d, deserved: {cpu: 4}, ", 1 + roll(dice, 3));
        if (index == 0)
            text_format(out, "capability: {cpu: %d}}}\n", LIMITED_CPUS);
        else
            text_format(out, "parent: p}}\n");
    }
    text_format(out, "---\n{kind: PriorityClass, metadata: {name: urgent}, value: 1000}\n");
}

/* Each group of nodes is a rack. */
static void write_network(struct text *out)
{
    static const char start[] =
        "---\n{apiVersion: topology.volcano.sh/v1alpha1, kind: HyperNode, metadata: {name: ";
    for (int group = 0; group < 2; group++)
        text_format(
            out,
            "%sr%d}, spec: {tier: 1, members: [{type: Node, selector: {regexMatch: {pattern: ^n%d}}}]}}\n",
            start, group, group);
}

static void write_role(uint64_t *dice, const char *name, int replicas, const char *more, struct text *out)
{
    int seconds = 10 + roll(dice, 30);
    text_format(out,
                "{name: %s, replicas: %d, %stemplate: {metadata: {annotations: {podsim/duration: %ds}}, "
                "spec: {containers: [{name: c, resources: {requests: {cpu: %d}}}]}}}, ",
                name, replicas, more, seconds, 1 + 2 * roll(dice, 2));
}

#define ONE_RACK "networkTopology: {highestTierAllowed: 1}"

/* Of few kinds, so that many are identical. */
static void write_jobs(uint64_t *dice, struct text *out)
{
    for (int job = 0; job < 40; job++) {
        int workers = 1 << roll(dice, 3);
        bool has_chief = roll(dice, 5) == 0;
        int minimum = roll(dice, 4) ? workers + has_chief : 1;
        text_format(out,
                    "---\n{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: j%d, "
                    "annotations: {podsim/at: %dms}}, ",
                    job, roll(dice, 60000));
        text_format(out, "spec: {queue: q%d, minAvailable: %d, ", roll(dice, QUEUES), minimum);
        int topology = roll(dice, 8);
        text_format(out, "%s", topology == 0 ? ONE_RACK ", " : "");
        text_format(out, "%s", topology == 1 ? "networkTopology: {mode: soft}, " : "");
        text_format(out, "%stasks: [", roll(dice, 4) ? "" : "priorityClassName: urgent, ");
        if (has_chief)
            write_role(dice, "chief", 1, "", out);
        write_role(dice, "worker", workers,
                   topology == 2 && workers > 1 ? "partitionPolicy: {partitionSize: 2, " ONE_RACK "}, " : "",
                   out);
        text_format(out, "]}}\n");
    }
}

enum sharing { BY_PROPORTION, BY_CAPACITY, BY_NESTED_CAPACITY, BY_DRF_TREE, SHARINGS };

static void write_policy(uint64_t *dice, enum sharing sharing, struct text *out)
{
    static const char *const preempting[] = { "", "preempt, ", "gangpreempt, " };
    static const char *const reclaiming[] = { "", ", reclaim", ", gangreclaim" };
    static const char *const plugins[SHARINGS] = {
        "{name: drf}, {name: proportion}",
        "{name: drf}, {name: capacity}",
        "{name: drf}, {name: capacity, enableHierarchy: true}",
        "{name: drf, enableHierarchy: true}, {name: capacity}",
    };
    text_format(out, "{actions: '%sallocate, ", roll(dice, 2) ? "enqueue, " : "");
    text_format(out, "%sbackfill", preempting[roll(dice, ARRAY_LEN(preempting))]);
    text_format(out, "%s', tiers: [", reclaiming[roll(dice, ARRAY_LEN(reclaiming))]);
    if (roll(dice, 4) == 0)
        text_format(out, "{plugins: [{name: sla, arguments: {sla-waiting-time: 30s}}]}, ");
    text_format(out,
                "{plugins: [{name: priority}, {name: gang, enablePreemptable: %s}, {name: conformance}]}, "
                "{plugins: [{name: overcommit}, %s, {name: predicates}, {name: nodeorder}, {name: binpack}, "
                "{name: network-topology-aware}]}]}\n",
                roll(dice, 2) ? "true" : "false", plugins[sharing]);
    text_format(out, SETTINGS("pods.stopDelay: %ds"), roll(dice, 3));
}

static bool is_placed_at(const struct run_pod *pod, usec decided)
{
    return pod->choice.decided <= decided && (pod->ended > decided || pod->outcome == OUTCOME_SUCCEEDED);
}

/* Whenever a session binds a member, the gang has its minimum once that session's bindings are made. */
static void check_minimums(const struct run *run)
{
    EACH (pod, run->pods) {
        int32_t placed = 0;
        if (pod->scheduled == NEVER)
            continue;
        EACH (other, run->pods)
            placed += other->member.gang == pod->member.gang && is_placed_at(other, pod->choice.decided);
        assert_in_range(placed, run->gangs[pod->member.gang].minimum, INT32_MAX);
    }
}

/* A pod that is stopping no longer counts against its queue. */
static void check_limit(const struct run *run, const char *queues)
{
    const struct catalog *catalog = &run->trace->catalog;
    EACH (pod, run->pods) {
        int64_t held = 0;
        EACH (other, run->pods)
            if (is_one_of(catalog_text(catalog, run->gangs[other->member.gang].queue), queues) &&
                other->scheduled <= pod->scheduled && MIN(other->stopping, other->ended) > pod->scheduled)
                held += amount_of(other->shape->spec->requests->needs, RESOURCE_CPU);
        if (pod->scheduled != NEVER)
            assert_in_range(held, 0, LIMITED_CPUS * 1000);
    }
}

/* Whether the gang asks that both of its pods be in one rack. */
static bool must_share_rack(const struct run *run, const struct run_pod *a, const struct run_pod *b)
{
    const struct volcano_terms *terms = &run->trace->demand.gangs.at[a->member.gang].volcano;
    const char *left = strstr(catalog_text(&run->trace->catalog, a->name), "worker-");
    const char *right = strstr(catalog_text(&run->trace->catalog, b->name), "worker-");
    size_t digit = strlen("worker-");
    return terms->network.mode == NETWORK_HARD ||
           (terms->subgroups.len && left && right && (left[digit] - '0') / 2 == (right[digit] - '0') / 2);
}

static void check_racks(const struct run *run)
{
    const struct catalog *catalog = &run->trace->catalog;
    EACH (pod, run->pods)
        EACH (other, run->pods)
            if (pod->scheduled != NEVER && other->member.gang == pod->member.gang &&
                other->scheduled <= pod->scheduled && MIN(other->stopping, other->ended) > pod->scheduled &&
                must_share_rack(run, pod, other))
                assert_memory_equal(catalog_node_name(catalog, pod->node),
                                    catalog_node_name(catalog, other->node), 2);
}

static void check_any(const struct run *run)
{
    assert_no_rows(run,
                   "SELECT name FROM pods WHERE outcome = 'failed' "
                   "UNION ALL SELECT cause FROM causes WHERE cause IN ('stale cache', 'no such scheduler') "
                   "UNION ALL SELECT 'nothing was bound' WHERE NOT EXISTS (SELECT 1 FROM pods WHERE NOT "
                   "in_place AND node IS NOT NULL)");
}

static void check_flat(const struct run *run)
{
    check_any(run);
    check_minimums(run);
    check_racks(run);
    check_limit(run, "q0");
}

static void check_nested(const struct run *run)
{
    check_flat(run);
    check_limit(run, "q1 q2");
}

static void check_seed(uint64_t seed, bool of_gangs)
{
    struct text manifests = { 0 };
    struct text policy = { 0 };
    uint64_t dice = seed;
    enum sharing sharing = (enum sharing)(seed % SHARINGS);
    if (of_gangs) {
        write_cluster(&dice, &manifests);
        write_network(&manifests);
        write_jobs(&dice, &manifests);
    } else {
        random_manifests(seed, &manifests);
    }
    write_policy(&dice, sharing, &policy);
    check_both_paths(text_string(&manifests), text_string(&policy), seed,
                     !of_gangs ? check_any : (sharing == BY_NESTED_CAPACITY ? check_nested : check_flat));
    text_release(&manifests);
    text_release(&policy);
}

static void check_gangs(uint64_t seed)
{
    check_seed(seed, true);
}

static void check_every_rule(uint64_t seed)
{
    check_seed(seed, false);
}

int main(void)
{
    int failures = run_seeds("gangs in queues", 36, check_gangs);
    failures += run_seeds("services and every rule", 8, check_every_rule);
    return failures != 0;
}
