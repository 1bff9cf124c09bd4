/* Seeded clusters that are short of devices, under every kind of scheduler.
 *
 * The checks know nothing of podsim's allocator.  They go by the names: a Job's starts with the letter of its
 * claim, and a device is named NUMA-NUMBER, or z-NUMBER if every node can use it. */
#include "base/hash.h"
#include "tests/support/device_scenario.h"
#include "tests/support/properties.h"

struct dice {
    uint64_t seed, rolls;
};

static int roll(struct dice *dice, int below)
{
    return (int)(hash_mix(hash_mix(dice->seed, ++dice->rolls), 1) % (uint64_t)below);
}

/* clang-format off */
static void write_node(struct dice *dice, int number, struct text *out)
{
    char drain[32] = "";
    struct text devices = { 0 };
    if (roll(dice, 4) == 0)
        snprintf(drain, sizeof drain, "podsim/drain: %ds", 10 + roll(dice, 90));
    for (int device = 2 + roll(dice, 5); device > 0; device--) {
        int numa = roll(dice, 2);
        text_format(&devices, GPU("'%d-%d'", "%d"), numa, device, numa);
    }
    text_format(out, NODE("n%d", "%d", LABELS("karpenter.sh/nodepool: p") WITH("%s"), "") SLICE("n%d", "%s"), number, drain,
                2 + roll(dice, 8), number, number, number, text_string(&devices));
    text_release(&devices);
}

/* a: any one; m: two of one NUMA node; f: three, or else one; z: one that every node can use; s, t: shared. */
#define LOCAL WHERE("has(" FACT("numa") ")")
static const char claims[] =
    GPU_CLASS SLICE_OF("z", "", "z", "allNodes: true, devices: [{name: z-0}, {name: z-1}]")
    CLAIM_TEMPLATE("a", WANTS("r", ""), "") CLAIM_TEMPLATE("z", WANTS("r", WHERE("!has(" FACT("numa") ")")), "")
    CLAIM_TEMPLATE("m", WANTS("r", ", count: 2"), ", constraints: [{matchAttribute: gpu.x/numa}]")
    CLAIM_TEMPLATE("f", FIRST_OF(CHOICE("three", ", count: 3") CHOICE("one", "")), "")
    SHARED_CLAIM("s", WANTS("r", LOCAL), "") SHARED_CLAIM("t", WANTS("r", ""), "");

static void write_job(struct dice *dice, int number, struct text *out)
{
    char kind = "aamfzst"[roll(dice, 7)];
    int size = 1 + roll(dice, 3);
    int arrival = 20 * roll(dice, 4);
    int duration = 5 + roll(dice, 40);
    int priority = roll(dice, 3);
    text_format(out, "---\n{kind: Job, metadata: {name: %c-%d" AT("%ds") "}, spec: {parallelism: %d, completions: %d, "
                     TEMPLATE("1", LASTS("%ds"), ", priority: %d, resourceClaims: [{name: c, resourceClaim%sName: %c}]") "}}\n",
                kind, number, arrival, size, size, duration, priority, kind == 's' || kind == 't' ? "" : "Template", kind);
}

#define AT_ONCE "a.pod_id < b.pod_id AND a.from_s < coalesce(b.to_s, 1e9) AND b.from_s < coalesce(a.to_s, 1e9)"
#define SAME_DEVICE "(a.pool = b.pool AND a.device = b.device AND a.copied_to IS b.copied_to)"

static void check_run(const struct run *run)
{
    assert_no_rows(run,
        "SELECT 'given twice', a.name FROM devices a JOIN devices b ON " SAME_DEVICE " AND " AT_ONCE
        " AND (a.shared_claim IS NULL OR a.shared_claim IS NOT b.shared_claim) "
        "UNION ALL SELECT 'allocated twice', a.name FROM devices a JOIN devices b ON a.shared_claim = b.shared_claim AND "
        AT_ONCE " AND NOT " SAME_DEVICE " "
        "UNION ALL SELECT 'out of reach', name FROM devices WHERE pool <> 'z' AND coalesce(copied_to, pool) <> node "
        "UNION ALL SELECT 'wrong devices', p.name FROM pods p LEFT JOIN devices d USING (pod_id) WHERE p.node NOT NULL "
        "GROUP BY pod_id HAVING NOT CASE substr(p.name, 1, 1) "
        "WHEN 'm' THEN count(DISTINCT device) = 2 AND count(DISTINCT substr(device, 1, 1)) = 1 AND max(pool) <> 'z' "
        "WHEN 'f' THEN count(device) = iif(max(request) = 'r/three', 3, 1) "
        "WHEN 'z' THEN count(device) = 1 AND max(pool) = 'z' ELSE count(device) = 1 END "
        "UNION ALL SELECT text, 0 FROM notes WHERE text LIKE '%--ignore ResourceClaim' "
        "UNION ALL SELECT 'nothing ran', 0 WHERE NOT EXISTS (SELECT 1 FROM devices)");
}

static const char *const policies[] = {
    "", SETTINGS("scheduler.qps: 2, scheduler.burst: 1"), SETTINGS("faults.cacheLag: 3s"), POLICY("use: [gang]"),
    POLICY("use: [backfill]"), POLICY("use: [fifo]"), POLICY("use: [coscheduling]"), POLICY("use: [autoscale]"),
    "{actions: 'enqueue, allocate, preempt, backfill', tiers: [{plugins: [{name: priority}, {name: predicates}]}]}",
};
/* clang-format on */

static void check_seed(uint64_t seed)
{
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    text_format(&manifests, "%s", claims);
    for (int node = 2 + roll(&dice, 4); node > 0; node--)
        write_node(&dice, node, &manifests);
    for (int job = 15 + roll(&dice, 25); job > 0; job--)
        write_job(&dice, job, &manifests);
    check_both_paths(text_string(&manifests), policies[seed % ARRAY_LEN(policies)], seed, check_run);
    text_release(&manifests);
}

int main(void)
{
    return run_seeds("random devices", 4 * ARRAY_LEN(policies), check_seed) != 0;
}
