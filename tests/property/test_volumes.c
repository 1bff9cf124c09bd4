/* Seeded clusters that are short of volumes and attachments, under every kind of scheduler.
 *
 * The checks know nothing of podsim's model of storage.  They read the pods' rows, and go by the names: a pod
 * or a claim starts with the letter of its kind, and a node's name gives its zone and its attach limit. */
#include "base/hash.h"
#include "tests/support/properties.h"
#include "tests/support/volume_scenario.h"

enum { MOST_CLAIMS = 6 };

struct dice {
    uint64_t seed, rolls;
};

static int roll(struct dice *dice, int below)
{
    return (int)(hash_mix(hash_mix(dice->seed, ++dice->rolls), 1) % (uint64_t)below);
}

/* clang-format off */
/* A node is named ZONE-LIMIT-NUMBER, and a local volume NODE.NUMBER.  Each zone and limit is a pool. */
static void write_node(struct dice *dice, int number, struct text *out)
{
    char name[32];
    char drain[32] = "";
    int zone = roll(dice, 3);
    int limit = 1 + roll(dice, 3);
    snprintf(name, sizeof name, "%c-%d-%d", 'a' + zone, limit, number);
    if (roll(dice, 4) == 0)
        snprintf(drain, sizeof drain, "podsim/drain: %ds", 10 + roll(dice, 90));
    text_format(out, NODE("%s", "%d", LABELS(ZONE ": %c, karpenter.sh/nodepool: %.3s") WITH("%s"), ""), name,
                'a' + zone, name, drain, 2 + roll(dice, 8));
    text_format(out, CSI_NODE("%s", "", LIMIT("%d") KEYS(ZONE)), name, limit);
    for (int volume = roll(dice, 3); volume > 0; volume--)
        text_format(out, VOLUME("%s.%d", "", OFFERS("local", "%dGi") REACHES(HOST, "%s")), name, volume,
                    1 + roll(dice, 3), name);
}

/* z: zonal; i: zonal, and bound at once; s: zonal, for a single pod; l: local; e: an ephemeral claim. */
static void write_claims(struct text *out)
{
    text_format(out, CLASS("disk", "disk", "", WAITS) CLASS("now", "disk", "", "")
                     CLASS("local", NO_PROVISIONER_NAME, "", WAITS));
    for (int i = 0; i < MOST_CLAIMS; i++)
        text_format(out, CLAIM("z%d", "", ONCE("disk")) CLAIM("i%d", "", ONCE("now"))
                         CLAIM("s%d", "", ASKS("disk", "ReadWriteOncePod", "1Gi"))
                         CLAIM("l%d", "", ASKS("local", "ReadWriteOnce", "%dGi")), i, i, i, i, 1 + i % 3);
}

/* A Job is named CLAIM-NUMBER. */
static void write_job(struct dice *dice, int number, struct text *out)
{
    char claim[8];
    char volumes[256] = EPHEMERAL(ONCE("disk"));
    char kind = "zzissle"[roll(dice, 7)];
    int parallelism = 1 + roll(dice, 3);
    snprintf(claim, sizeof claim, "%c%d", kind, roll(dice, MOST_CLAIMS));
    if (kind != 'e')
        snprintf(volumes, sizeof volumes, USES("%s"), claim, claim);
    text_format(out, "---\n{kind: Job, metadata: {name: %s-%d" AT("%ds") "}, ", claim, number, roll(dice, 4) * 20);
    text_format(out, "spec: {parallelism: %d, completions: %d, ", parallelism, parallelism);
    text_format(out, "template: {metadata: {annotations: {podsim/duration: %ds}}, ", 5 + roll(dice, 90));
    text_format(out, "spec: {" CPU("1") ", priority: %d%s}}}}\n", roll(dice, 3), volumes);
}

#define PODS \
    "WITH p AS (SELECT pod_id, substr(name, 1, 1) kind, substr(name, 1, 2) claim, node, scheduled_s, " \
    "coalesce(ended_s, 1e9) ended_s FROM pods WHERE node IS NOT NULL) "
#define AT_ONCE "b.scheduled_s <= a.scheduled_s AND b.ended_s > a.scheduled_s"

static void check_run(const struct run *run)
{
    assert_no_rows(run, PODS
        "SELECT 'attach limit', a.node FROM p a JOIN p b ON a.node = b.node AND b.kind <> 'l' AND " AT_ONCE
        " GROUP BY a.pod_id HAVING count(DISTINCT iif(b.kind = 'e', b.pod_id, b.claim)) > "
        "CAST(substr(a.node, 3, 1) AS INTEGER) "
        "UNION ALL SELECT 'ReadWriteOncePod', a.claim FROM p a JOIN p b ON a.claim = b.claim AND a.kind = 's' "
        "AND a.pod_id <> b.pod_id AND " AT_ONCE " "
        "UNION ALL SELECT 'zone', claim FROM p WHERE kind <> 'e' GROUP BY claim "
        "HAVING count(DISTINCT substr(node, 1, 1)) > 1 "
        "UNION ALL SELECT 'local', claim FROM p WHERE kind = 'l' AND NOT EXISTS (SELECT 1 FROM changes "
        "WHERE change = 'bind' AND name = claim AND body LIKE node || '.%') "
        "UNION ALL SELECT 'taken twice', body FROM changes WHERE change = 'bind' GROUP BY body HAVING count(*) > 1 "
        "UNION ALL SELECT 'nothing ran', 0 WHERE NOT EXISTS (SELECT 1 FROM p)");
}

static const char *const policies[] = {
    "", SETTINGS("scheduler.qps: 2, scheduler.burst: 1"), POLICY("use: [gang]"), POLICY("use: [backfill]"),
    POLICY("use: [fifo]"), POLICY("use: [coscheduling]"), POLICY("use: [native-gang]"), POLICY("use: [kueue]"), POLICY("use: [autoscale]"),
    "{actions: 'enqueue, allocate, preempt, backfill', tiers: [{plugins: [{name: priority}, {name: predicates}]}]}",
};
/* clang-format on */

static void check_seed(uint64_t seed)
{
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    write_claims(&manifests);
    for (int node = 2 + roll(&dice, 6); node > 0; node--)
        write_node(&dice, node, &manifests);
    for (int job = 15 + roll(&dice, 25); job > 0; job--)
        write_job(&dice, job, &manifests);
    check_both_paths(text_string(&manifests), policies[seed % ARRAY_LEN(policies)], seed, check_run);
    text_release(&manifests);
}

int main(void)
{
    return run_seeds("random volumes", 4 * ARRAY_LEN(policies), check_seed) != 0;
}
