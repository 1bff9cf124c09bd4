/* What must hold of Koordinator's gang groups, on seeded random clusters.  PODSIM_SEEDS=N tries more. */
#include "base/hash.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 30, GROUPS = 8, MOST_GANGS_IN_GROUP = 3 };

struct dice {
    uint64_t seed, throws;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

static void write_gang(struct dice *dice, int group, int gang, const char *names, struct text *out)
{
    int pods = 1 + roll(dice, 3);
    text_format(out, "---\n{kind: Job, metadata: {name: g%d-%d, annotations: {podsim/at: %ds}}, ", group,
                gang, roll(dice, 40));
    text_format(out, "spec: {parallelism: %d, completions: %d, template: {metadata: {annotations: {", pods,
                pods);
    text_format(out, "podsim/duration: %ds, gang.scheduling.koordinator.sh/name: g%d-%d, ",
                5 + roll(dice, 60), group, gang);
    text_format(out, "gang.scheduling.koordinator.sh/min-available: '%d', ", 1 + roll(dice, pods));
    text_format(out, "gang.scheduling.koordinator.sh/groups: '[%s]'}}, ", names);
    text_format(out, "spec: {priority: %d, preemptionPolicy: Never, ", roll(dice, 3));
    text_format(out, "containers: [{name: c, resources: {requests: {cpu: 1}}}]}}}}\n");
}

static void write_group(struct dice *dice, int group, struct text *out)
{
    int gangs = 1 + roll(dice, MOST_GANGS_IN_GROUP);
    struct text names = { 0 };
    for (int gang = 0; gang < gangs; gang++)
        text_format(&names, "%s\"default/g%d-%d\"", gang ? ", " : "", group, gang);
    for (int gang = 0; gang < gangs; gang++)
        write_gang(dice, group, gang, text_string(&names), out);
    text_release(&names);
}

static int32_t members_with_node_at(const struct run *run, uint32_t gang, usec time)
{
    int32_t members = 0;
    EACH (pod, run->pods)
        members += pod->member.gang == gang && pod->scheduled != NEVER && pod->choice.decided <= time;
    return members;
}

/* The cluster is large enough for any one group, so a pod that never runs shows a deadlock or a missed retry.
 */
static void check_groups(const struct run *run)
{
    EACH (pod, run->pods) {
        const struct gang *gang = &run->trace->demand.gangs.at[pod->member.gang];
        assert_int_equal(pod->outcome, OUTCOME_SUCCEEDED);
        assert_true(gang->gang_group.len > 0);
        EACH (other, gang->gang_group)
            assert_true(members_with_node_at(run, *other, pod->scheduled) >= run->gangs[*other].minimum);
    }
}

static void groups_start_together(uint64_t seed)
{
    static const char *const policies[] = { POLICY("use: [koordinator]"),
                                            POLICY("use: [koordinator, priority-tier]"),
                                            POLICY("use: [koordinator], settings: {faults.cacheLag: 1s}") };
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    text_format(&manifests, "%s", NODE("n", "3", WITH("podsim/count: 3"), ""));
    for (int group = 0; group < GROUPS; group++)
        write_group(&dice, group, &manifests);
    check_both_paths(text_string(&manifests), policies[seed % 3], seed, check_groups);
    text_release(&manifests);
}

int main(void)
{
    return run_seeds("gang groups", USUAL_SEEDS, groups_start_together) != 0;
}
