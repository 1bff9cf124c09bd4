/* What must hold under Kueue with a tree of Cohorts and a Topology, on seeded random jobs of every sort.
 * PODSIM_SEEDS=N tries more. */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 24, QUEUES = 4, JOBS = 16, RACKS = 4, ROOT_QUOTA = 6 };

struct dice {
    uint64_t seed, throws;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

/* Queue q is in Cohort q / 2.  Holders 0 to 3 are the queues, and 4 and 5 their Cohorts. */
static int nominal_of(uint64_t seed, int holder)
{
    return (int)(hash_mix(seed, 1000 + (uint64_t)holder) % 4);
}

static int borrowing_of(uint64_t seed, int holder)
{
    return 2 + (int)(hash_mix(seed, 2000 + (uint64_t)holder) % 8);
}

/* A Cohort's.  The queues lend all that they have. */
static int lending_of(uint64_t seed, int holder)
{
    return (int)(hash_mix(seed, 3000 + (uint64_t)holder) % 10);
}

static bool has_topology(uint64_t seed)
{
    return seed % 3 != 0;
}

#define KUEUE_KIND "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: "
#define QUOTA_IS                                                                                             \
    "resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: "

static void write_queues(struct dice *dice, struct text *out)
{
    text_format(out, KUEUE_KIND "Topology, metadata: {name: t}, spec: {levels: [{nodeLabel: rack}, "
                                "{nodeLabel: kubernetes.io/hostname}]}}\n");
    text_format(out, KUEUE_KIND "ResourceFlavor, metadata: {name: f}, spec: {%s}}\n",
                has_topology(dice->seed) ? "topologyName: t" : "");
    text_format(out, KUEUE_KIND "Cohort, metadata: {name: root}, spec: {" QUOTA_IS "%d}]}]}]}}\n",
                ROOT_QUOTA);
    for (int holder = 0; holder < QUEUES + 2; holder++) {
        if (holder < QUEUES)
            text_format(out,
                        KUEUE_KIND
                        "ClusterQueue, metadata: {name: q%d}, spec: {cohortName: c%d, namespaceSelector: {}, "
                        "queueingStrategy: %s, preemption: {withinClusterQueue: LowerPriority, "
                        "reclaimWithinCohort: %s}, ",
                        holder, holder / 2, holder == 3 ? "StrictFIFO" : "BestEffortFIFO",
                        roll(dice, 3) ? "Any" : "LowerPriority");
        else
            text_format(out, KUEUE_KIND "Cohort, metadata: {name: c%d}, spec: {parentName: root, ",
                        holder - QUEUES);
        text_format(out, "fairSharing: {weight: %d}, " QUOTA_IS "%d, borrowingLimit: %d", roll(dice, 4),
                    nominal_of(dice->seed, holder), borrowing_of(dice->seed, holder));
        if (holder >= QUEUES)
            text_format(out, ", lendingLimit: %d", lending_of(dice->seed, holder));
        text_format(out, "}]}]}]}}\n");
    }
}

static void write_nodes(struct dice *dice, struct text *out)
{
    for (int node = 0; node < 2 * RACKS; node++)
        text_format(out,
                    "---\n{kind: Node, metadata: {name: r%d-%d, labels: {rack: r%d, kubernetes.io/hostname: "
                    "r%d-%d}}, "
                    "status: {allocatable: {cpu: %d, memory: 64Gi, pods: 110}}}\n",
                    node / 2, node, node / 2, node / 2, node, 2 + roll(dice, 3));
}

/* Jobs named r require a rack. */
static void write_job(struct dice *dice, int job, struct text *out)
{
    static const char *const wishes[] = { "required", "preferred", "no" };
    static const char *const sizings[] = { "", "", ", kueue.x-k8s.io/job-min-parallelism: '1'" };
    const char *wish = wishes[has_topology(dice->seed) ? roll(dice, 3) : 2];
    int pods = 1 + roll(dice, 5);
    text_format(out, "---\n{kind: Job, metadata: {name: %c%d, labels: {kueue.x-k8s.io/queue-name: q%d}, ",
                *wish, job, roll(dice, QUEUES));
    text_format(out, "annotations: {podsim/at: %ds", roll(dice, 60));
    text_format(out, "%s}}, spec: {parallelism: %d, completions: %d, ", sizings[roll(dice, 3)], pods, pods);
    text_format(out,
                "template: {metadata: {annotations: {podsim/duration: %ds, "
                "kueue.x-k8s.io/podset-%s-topology: rack}}, ",
                5 + roll(dice, 60), wish);
    text_format(out, "spec: {priority: %d, " CPU("1") "}}}}\n", roll(dice, 3));
}

static bool runs_at(const struct run_pod *pod, usec time)
{
    return pod->scheduled <= time && MIN(pod->stopping, pod->ended) > time;
}

static void check_limits_at(const struct run *run, usec time)
{
    int used[QUEUES + 2] = { 0 };
    int nominal[QUEUES + 2];
    int spare = ROOT_QUOTA;
    EACH (pod, run->pods)
        if (runs_at(pod, time))
            used[catalog_text(run->catalog, run->gangs[pod->member.gang].queue)[1] - '0']++;
    for (int holder = 0; holder < QUEUES + 2; holder++)
        nominal[holder] = nominal_of(run->seed, holder);
    for (int holder = 0; holder < QUEUES + 2; holder++) {
        assert_true(used[holder] <= nominal[holder] + borrowing_of(run->seed, holder));
        if (holder < QUEUES) {
            used[QUEUES + holder / 2] += used[holder];
            nominal[QUEUES + holder / 2] += nominal[holder];
        } else {
            spare += MIN(nominal[holder] - used[holder], lending_of(run->seed, holder));
        }
    }
    assert_true(spare >= 0);
}

static bool was_preempted(const struct run_pod *pod)
{
    return pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM;
}

/* A victim takes along every pod that its Job had by then. */
static void check_whole_victim(const struct run *run, const struct run_pod *victim)
{
    usec evicted = MIN(victim->stopping, victim->ended);
    EACH (pod, run->pods)
        if (pod->member.gang == victim->member.gang && pod->created <= victim->created)
            assert_true(MIN(pod->stopping, pod->ended) <= evicted + SECOND);
}

/* A Job has no pod until it is admitted, and then its minimum at once.  A Topology has room for them all. */
static void check_whole_admission(const struct run *run, uint32_t gang)
{
    usec admitted = run->gangs[gang].admitted;
    int32_t members = 0;
    bool is_interrupted = false;
    EACH (pod, run->pods) {
        if (pod->member.gang != gang)
            continue;
        assert_true(pod->created >= admitted);
        if (pod->created > admitted + SECOND)
            continue;
        members += pod->scheduled != NEVER || !has_topology(run->seed);
        is_interrupted |= was_preempted(pod) && MIN(pod->stopping, pod->ended) < admitted + 5 * SECOND;
    }
    if (members && !is_interrupted)
        assert_true(members >= run->gangs[gang].minimum);
}

static void check_all_or_nothing(const struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    EACH (pod, run->pods)
        if (was_preempted(pod) && demand->gangs.at[pod->member.gang].batch)
            check_whole_victim(run, pod);
    for (uint32_t gang = 0; gang < demand->gangs.len; gang++)
        if (demand->gangs.at[gang].batch)
            check_whole_admission(run, gang);
}

static void check(const struct run *run)
{
    size_t placed = 0;
    EACH (pod, run->pods) {
        if (pod->scheduled == NEVER)
            continue;
        placed++;
        check_limits_at(run, pod->scheduled);
        if (*catalog_text(run->catalog, run->trace->demand.gangs.at[pod->member.gang].name) != 'r')
            continue;
        EACH (other, run->pods)
            if (other->member.gang == pod->member.gang && runs_at(other, pod->scheduled))
                assert_int_equal(catalog_node_name(run->catalog, other->node)[1],
                                 catalog_node_name(run->catalog, pod->node)[1]);
    }
    assert_true(placed > 0);
    check_all_or_nothing(run);
    assert_no_rows(run,
                   "SELECT text FROM notes WHERE text LIKE '%for ever%' OR text LIKE '%simulated years%'");
    if (has_topology(run->seed)) /* Kueue has found room for every pod that it admits */
        assert_no_rows(run, "SELECT name FROM evictions WHERE cause = 'not-ready'");
}

static void check_seed(uint64_t seed)
{
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    struct text policy = { 0 };
    write_nodes(&dice, &manifests);
    write_queues(&dice, &manifests);
    for (int job = 0; job < JOBS; job++)
        write_job(&dice, job, &manifests);
    text_format(&manifests, "%s",
                WORKLOAD("Deployment", LABELS("kueue.x-k8s.io/queue-name: q0"),
                         "replicas: 3, " TEMPLATE("1", "", "")));
    text_format(&policy,
                "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration%s}\n" SETTINGS(
                    "pods.stopDelay: %ds"),
                seed % 2 ? ", fairSharing: {}" : "", 2 * roll(&dice, 2));
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check);
    text_release(&manifests);
    text_release(&policy);
}

int main(void)
{
    return run_seeds("Kueue's trees", USUAL_SEEDS, check_seed) != 0;
}
