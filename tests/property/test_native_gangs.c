/* What must hold of Kubernetes' own gangs, on seeded random clusters.  PODSIM_SEEDS=N tries more. */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 30, NODES = 9, RACKS = 3, GANGS = 12 };

struct dice {
    uint64_t seed, throws;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

/* The second character of a node's name is its rack. */
static void write_node(struct dice *dice, int node, struct text *out)
{
    int arrival = node < NODES - 2 ? 0 : roll(dice, 80);
    text_format(out, "---\n{kind: Node, metadata: {name: r%d-%d, labels: {rack: r%d}, ", node % RACKS, node,
                node % RACKS);
    text_format(out, "annotations: {podsim/at: %ds%s}}, ", arrival,
                node == 0 && roll(dice, 2) ? ", podsim/until: 45s" : "");
    text_format(out, "status: {allocatable: {cpu: %d, memory: 64Gi, pods: 110}}}\n", 2 + roll(dice, 5));
}

static void write_gang(struct dice *dice, int gang, struct text *out)
{
    static const char *const rules[] = {
        "", "", "",
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
        "kubernetes.io/hostname, labelSelector: {matchLabels: {kind: k3}}}]}}, ",
        "topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 2, whenUnsatisfiable: "
        "DoNotSchedule, labelSelector: {matchLabels: {kind: k4}}}], "
    };
    /* The first gang always starts, so that every run has one to check. */
    int pods = gang == 0 ? 2 : 1 + roll(dice, roll(dice, 4) ? 5 : 12);
    int priority = roll(dice, 3);
    int arrival = gang == 0 ? 0 : 1 + roll(dice, 60);
    int rule = roll(dice, ARRAY_LEN(rules));
    text_format(out, "---\n{apiVersion: scheduling.k8s.io/v1beta1, kind: PodGroup, metadata: {name: g%d}, ",
                gang);
    text_format(out, "spec: {%s", roll(dice, 3) ? "" : "schedulingConstraints: {topology: [{key: rack}]}, ");
    text_format(out, "%s", roll(dice, 2) ? "" : "disruptionMode: {all: {}}, ");
    text_format(out, "priority: %d, schedulingPolicy: {gang: {minCount: %d}}}}\n", priority,
                roll(dice, 4) || gang == 0 ? pods : 1 + pods / 2);
    text_format(out, "---\n{kind: Job, metadata: {name: g%d, annotations: {podsim/at: %ds}}, ", gang,
                arrival);
    text_format(out, "spec: {parallelism: %d, completions: %d, backoffLimit: 99, ", pods, pods);
    text_format(out, "template: {metadata: {labels: {kind: k%d}, annotations: {podsim/duration: %ds}}, ",
                rule, 5 + roll(dice, 60));
    text_format(out, "spec: {%spriority: %d, schedulingGroup: {podGroupName: g%d}, ", rules[rule], priority,
                gang);
    text_format(out, "containers: [{name: c, resources: {requests: {cpu: %d}}}]}}}}\n", 1 + roll(dice, 3));
}

/* Bindings leave one by one, so it counts the members that had their nodes, bound yet or not. */
static void check_minimums(const struct run *run)
{
    size_t checked = 0;
    EACH (pod, run->pods) {
        if (pod->scheduled == NEVER || run->gangs[pod->member.gang].minimum == 1)
            continue;
        int32_t members = 0;
        EACH (other, run->pods)
            members += other->member.gang == pod->member.gang && other->choice.decided <= pod->scheduled &&
                       other->ended >= pod->choice.decided;
        assert_true(members >= run->gangs[pod->member.gang].minimum);
        checked++;
    }
    assert_true(checked > 0);
}

static char rack_of(const struct run *run, const struct run_pod *pod)
{
    return catalog_node_name(run->catalog, pod->node)[1];
}

static void check_racks(const struct run *run)
{
    EACH (pod, run->pods) {
        if (pod->scheduled == NEVER || !run->trace->demand.gangs.at[pod->member.gang].topology_key)
            continue;
        EACH (other, run->pods)
            if (other->member.gang == pod->member.gang && other->scheduled <= pod->scheduled &&
                MIN(other->stopping, other->ended) > pod->scheduled)
                assert_int_equal(rack_of(run, other), rack_of(run, pod));
    }
}

static void check_victims(const struct run *run)
{
    EACH (victim, run->pods) {
        if (victim->removal != REMOVAL_PREEMPTION)
            continue;
        assert_true(run->pods.at[victim->extras->evictor].shape->priority > victim->shape->priority);
        if (!run->trace->demand.gangs.at[victim->member.gang].is_preempted_whole)
            continue;
        EACH (other, run->pods)
            if (other->member.gang == victim->member.gang && other->choice.decided == victim->choice.decided)
                assert_true(MIN(other->stopping, other->ended) < victim->stopping + 2 * SECOND);
    }
}

static void check_all(const struct run *run)
{
    check_minimums(run);
    check_racks(run);
    check_victims(run);
    assert_int_equal(run->conflicts, 0);
    assert_no_rows(run,
                   "SELECT text FROM notes WHERE text LIKE '%for ever%' OR text LIKE '%simulated years%'");
}

static void check_policy(uint64_t seed, const char *policy, void (*check)(const struct run *run))
{
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    struct text whole = { 0 };
    for (int node = 0; node < NODES; node++)
        write_node(&dice, node, &manifests);
    for (int gang = 0; gang < GANGS; gang++)
        write_gang(&dice, gang, &manifests);
    text_format(&manifests, "%s", WORKLOAD("Deployment", "", "replicas: 3, " TEMPLATE("1", "", "")));
    text_format(&manifests, "%s", POD("urgent", "3", AT("30s"), ", priority: 9"));
    text_format(&whole, "%s---\n{kind: Policy, settings: {pods.stopDelay: %ds}}\n", policy,
                2 * roll(&dice, 2));
    check_both_paths(text_string(&manifests), text_string(&whole), seed, check);
    text_release(&manifests);
    text_release(&whole);
}

static void as_one_cycle(uint64_t seed)
{
    static const char *const policies[] = {
        POLICY("use: [native-gang], settings: {kubernetes.version: '1.37'}"),
        POLICY("use: [native-gang, priority-tier]"), POLICY("use: [kueue, native-gang]")
    };
    check_policy(seed, policies[seed % ARRAY_LEN(policies)], check_all);
}

static void waiting_at_permit(uint64_t seed)
{
    check_policy(seed,
                 seed % 2 ? POLICY("use: [native-gang], settings: {kubernetes.version: '1.35'}")
                          : POLICY("use: [coscheduling]"),
                 check_minimums);
}

int main(void)
{
    int failures = run_seeds("a cycle for each group", USUAL_SEEDS, as_one_cycle);
    failures += run_seeds("waiting at Permit", USUAL_SEEDS, waiting_at_permit);
    return failures != 0;
}
