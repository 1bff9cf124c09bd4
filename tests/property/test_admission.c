/* What must hold under Coscheduling and Kueue, on seeded random gangs and queues.  PODSIM_SEEDS=N tries more.
 */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 20, QUEUES = 3, JOBS = 14, UNLIMITED = 1000 };

struct dice {
    uint64_t seed, throws;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

/* In CPUs, in each of two flavors.  All but the last queue are one cohort. */
struct limits {
    int nominal, borrowing, lending;
};

static struct limits limits_of(uint64_t seed, int queue)
{
    struct dice dice = { hash_mix(seed, (uint64_t)queue), 0 };
    struct limits limits = { 2 + roll(&dice, 10), UNLIMITED, UNLIMITED };
    if (queue < QUEUES - 1 && roll(&dice, 2))
        limits.borrowing = roll(&dice, 6);
    if (queue < QUEUES - 1 && roll(&dice, 2))
        limits.lending = roll(&dice, limits.nominal + 1);
    return limits;
}

static void write_quota(const char *flavor, struct limits limits, struct text *out)
{
    text_format(out, "{name: %s, resources: [{name: cpu, nominalQuota: %d", flavor, limits.nominal);
    if (limits.borrowing != UNLIMITED)
        text_format(out, ", borrowingLimit: %d", limits.borrowing);
    if (limits.lending != UNLIMITED)
        text_format(out, ", lendingLimit: %d", limits.lending);
    text_format(out, "}]}, ");
}

static void write_queue(struct dice *dice, int queue, struct text *out)
{
    static const char *const within[] = { "Never", "LowerPriority", "LowerOrNewerEqualPriority" };
    static const char *const reclaim[] = { "Never", "LowerPriority", "Any",
                                           "Any, borrowWithinCohort: {policy: LowerPriority}" };
    text_format(
        out, "---\n{apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue, metadata: {name: q%d}, spec: {%s",
        queue, queue < QUEUES - 1 ? "cohort: all, " : "");
    text_format(out, "queueingStrategy: %s, ", roll(dice, 3) ? "BestEffortFIFO" : "StrictFIFO");
    text_format(out, "preemption: {withinClusterQueue: %s, ", within[roll(dice, 3)]);
    text_format(out, "reclaimWithinCohort: %s}, resourceGroups: [{coveredResources: [cpu], flavors: [",
                reclaim[roll(dice, 4)]);
    write_quota("east", limits_of(dice->seed, queue), out);
    write_quota("west", limits_of(dice->seed, queue), out);
    text_format(out, "]}]}}\n");
}

static void write_nodes(struct dice *dice, const char *side, struct text *out)
{
    text_format(out,
                "---\n{apiVersion: kueue.x-k8s.io/v1beta1, kind: ResourceFlavor, metadata: {name: %s}, spec: "
                "{nodeLabels: {side: %s}}}\n",
                side, side);
    for (int node = 0; node < 4; node++) {
        text_format(
            out,
            "---\n{kind: Node, metadata: {name: %s-%d, labels: {side: %s}, annotations: {podsim/at: %ds}}, ",
            side, node, side, node < 3 ? 0 : roll(dice, 100));
        text_format(out, "status: {allocatable: {cpu: %d, memory: 64Gi, pods: 110}}}\n", 2 + roll(dice, 5));
    }
}

static void write_job(struct dice *dice, int job, struct text *out)
{
    int pods = 1 + roll(dice, roll(dice, 4) ? 5 : 14);
    text_format(out, "---\n{kind: Job, metadata: {name: j%d, labels: {kueue.x-k8s.io/queue-name: q%d}, ", job,
                roll(dice, QUEUES));
    text_format(out, "annotations: {podsim/at: %ds}}, spec: {parallelism: %d, completions: %d, ",
                roll(dice, 40), pods, pods);
    text_format(out, "template: {metadata: {annotations: {podsim/duration: %ds}}, ", 5 + roll(dice, 60));
    text_format(out, "spec: {priority: %d, ", roll(dice, 3));
    text_format(out, "containers: [{name: c, resources: {requests: {cpu: %d}}}]}}}}\n", 1 + roll(dice, 3));
}

static void check_policy(uint64_t seed, const char *policy, void (*check)(const struct run *run))
{
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    struct text whole = { 0 };
    write_nodes(&dice, "east", &manifests);
    write_nodes(&dice, "west", &manifests);
    for (int queue = 0; queue < QUEUES; queue++)
        write_queue(&dice, queue, &manifests);
    for (int job = 0; job < JOBS; job++)
        write_job(&dice, job, &manifests);
    text_format(&manifests, "%s", WORKLOAD("Deployment", "", "replicas: 3, " TEMPLATE("1", "", "")));
    text_format(&whole, "%s---\n{kind: Policy, settings: {pods.stopDelay: %ds}}\n", policy,
                2 * roll(&dice, 2));
    check_both_paths(text_string(&manifests), text_string(&whole), seed, check);
    text_release(&manifests);
    text_release(&whole);
}

/* Bindings leave one by one, so it counts the members that had their nodes and were later bound or, on the
 * way there, evicted. */
static void check_minimums(const struct run *run)
{
    EACH (pod, run->pods) {
        int32_t members = 0;
        EACH (other, run->pods)
            members += other->member.gang == pod->member.gang && other->choice.decided <= pod->scheduled &&
                       other->ended >= pod->choice.decided;
        if (pod->scheduled != NEVER)
            assert_true(members >= run->gangs[pod->member.gang].minimum);
    }
}

static int lent_by(uint64_t seed, int queue)
{
    return MIN(limits_of(seed, queue).nominal, limits_of(seed, queue).lending);
}

/* A pod counts from its creation, unless that was under way as its job was evicted: it is then held back. */
static usec counts_from(const struct run *run, const struct run_pod *pod)
{
    EACH (other, run->pods)
        if (other->member.gang == pod->member.gang && other->stopping <= pod->created &&
            other->stopping > pod->created - 10 * MILLISECOND)
            return pod->scheduled;
    return pod->created;
}

/* What each queue's pods in one flavor ask for, as one of them begins to count. */
static void check_usage_at(const struct run *run, const struct run_pod *pod, const usec *starts)
{
    const struct catalog *catalog = &run->trace->catalog;
    usec now = starts[pod - run->pods.at];
    int used[QUEUES] = { 0 };
    int pool = 0;
    EACH (other, run->pods)
        if (other->shape->spec->node_rules == pod->shape->spec->node_rules &&
            starts[other - run->pods.at] <= now && MIN(other->stopping, other->ended) > now)
            used[catalog_text(catalog, run->gangs[other->member.gang].queue)[1] - '0'] +=
                (int)(amount_of(other->shape->spec->requests->needs, RESOURCE_CPU) / 1000);
    for (int queue = 0; queue < QUEUES - 1; queue++) {
        struct limits limits = limits_of(run->seed, queue);
        assert_true(used[queue] <= limits.nominal + limits.borrowing);
        pool +=
            lent_by(run->seed, queue) - MAX(0, used[queue] - (limits.nominal - lent_by(run->seed, queue)));
    }
    assert_true(pool >= 0);
    assert_true(used[QUEUES - 1] <= limits_of(run->seed, QUEUES - 1).nominal);
}

static void check_limits(const struct run *run)
{
    size_t checked = 0;
    usec *starts = NEW(usec, run->pods.len);
    EACH (pod, run->pods)
        starts[pod - run->pods.at] = counts_from(run, pod);
    EACH (pod, run->pods) {
        if (!run->trace->demand.gangs.at[pod->member.gang].batch || starts[pod - run->pods.at] == NEVER)
            continue;
        assert_int_equal(pod->shape->spec->node_rules->selector.len, 1);
        check_usage_at(run, pod, starts);
        checked++;
    }
    free(starts);
    assert_true(checked > 0);
    assert_no_rows(run,
                   "SELECT text FROM notes WHERE text LIKE '%for ever%' OR text LIKE '%simulated years%'");
}

static void check_both(const struct run *run)
{
    check_minimums(run);
    check_limits(run);
}

static void under_coscheduling(uint64_t seed)
{
    static const char *const policies[] = { POLICY("use: [coscheduling]"),
                                            POLICY("use: [coscheduling, priority-tier]"),
                                            POLICY("use: [coscheduling], settings: {faults.cacheLag: 1s}") };
    check_policy(seed, policies[seed % 3], check_minimums);
}

#define WAITING(blocks)                                                                                      \
    "{apiVersion: config.kueue.x-k8s.io/v1beta1, kind: Configuration, waitForPodsReady: {enable: true, "     \
    "timeout: "                                                                                              \
    "20s, blockAdmission: " blocks "}}\n"

static void under_kueue(uint64_t seed)
{
    static const char *const policies[] = { POLICY("use: [kueue]"), WAITING("true"), WAITING("false") };
    check_policy(seed, policies[seed % 3], check_limits);
}

static void under_both(uint64_t seed)
{
    check_policy(seed,
                 seed % 2 ? POLICY("use: [kueue, coscheduling]")
                          : WAITING("false") POLICY("use: [coscheduling]"),
                 check_both);
}

int main(void)
{
    int failures = run_seeds("Coscheduling", USUAL_SEEDS, under_coscheduling);
    failures += run_seeds("Kueue", USUAL_SEEDS, under_kueue);
    failures += run_seeds("both", USUAL_SEEDS, under_both);
    return failures != 0;
}
