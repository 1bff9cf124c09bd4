/* test_gpus.c - GPUs as devices that pods share, and the scores that pack them */
#include "base/hash.h"
#include "tests/support/properties.h"

/* clang-format off */
#define GPU "alibabacloud.com/gpu-"
#define GPU_NODE(name, cpu, milli, meta) \
    OBJ("Node", name, meta, ", status: {allocatable: {cpu: " cpu ", pods: 110, " GPU "milli: " milli "}}")
#define SHARE(milli, at) WITH(GPU "milli: " milli ", podsim/at: " at)
#define SHARES(count, milli, at) WITH(GPU "milli: " milli ", podsim/count: " count ", podsim/at: " at)
#define WHOLE(count, at) WITH(GPU "count: " count ", podsim/at: " at)
#define MODEL(name) LABELS(GPU "card-model: " name)
#define ON(node) ", nodeName: " node
#define USE(name) POLICY("schedulers: [{use: " name "}]")
#define PLACES "SELECT name, coalesce(node, '-'), coalesce(gpu, '-') FROM pods ORDER BY 1"
#define PLACE_OF_P "SELECT node, coalesce(gpu, '-') FROM pods WHERE name = 'p'"
#define TWO_GPUS GPU_NODE("a", "8", "2000", "")
#define TWO_THIRDS_FULL TWO_GPUS POD("old", "1", SHARES("2", "700", "0s"), "")

static const struct scenario devices[] = {
    { .name = "shares add up on one GPU",
      .input = TWO_GPUS POD("p", "1", SHARES("3", "500", "0s"), ""),
      .sql = PLACES,
      .expected = "p-0 a 1; p-1 a 1; p-2 a 2" },
    { .name = "a share does not span two GPUs",
      .input = TWO_THIRDS_FULL POD("p", "1", SHARE("500", "1s"), "") POD("later", "1", AT("9s"), ""),
      .sql = "SELECT name, cause, detail FROM causes WHERE seconds > 0 AND name = 'p' AND detail NOT NULL",
      .expected = "p fragmentation " GPU "milli" },
    { .name = "a share does not span two GPUs under Volcano",
      .input = TWO_THIRDS_FULL POD("p", "1", SHARE("500", "2s"), ""),
      .policy = USE("gang"),
      .sql = PLACES,
      .expected = "old-0 a 1; old-1 a 2; p - -" },
    { .name = "a share does not span two GPUs in a batch queue",
      .input = TWO_THIRDS_FULL POD("p", "1", SHARE("500", "1s"), ""),
      .policy = USE("backfill"),
      .sql = PLACES,
      .expected = "old-0 a 1; old-1 a 2; p - -" },
    { .name = "a whole GPU must be idle",
      .input = TWO_GPUS POD("x", "1", WITH(GPU "milli: 900, podsim/duration: 5s"), "")
               POD("y", "1", SHARE("200", "1s"), "") POD("z", "1", SHARE("100", "2s"), "")
               POD("p", "1", WHOLE("1", "9s"), ""),
      .sql = PLACES,
      .expected = "p - -; x a 1; y a 2; z a 1" },
    { .name = "a GPU that empties is idle again",
      .input = TWO_GPUS POD("x", "1", WITH(GPU "milli: 100, podsim/duration: 5s"), "")
               POD("p", "1", WHOLE("2", "1s"), ""),
      .sql = "SELECT round(scheduled_s) FROM pods WHERE name = 'p'",
      .expected = "5" },
    { .name = "several GPUs are taken whole",
      .input = GPU_NODE("a", "8", "3000", "")
               POD("p", "1", WITH(GPU "count: 2, " GPU "milli: 400, podsim/count: 2"), ""),
      .sql = PLACES,
      .expected = "p-0 a -; p-1 - -" },
    { .name = "a container may ask for the resource itself",
      .input = TWO_THIRDS_FULL POD("p", "1, " GPU "milli: 400", AT("1s"), "")
               POD("q", "1, " GPU "milli: 300", AT("1s"), ""),
      .sql = PLACES,
      .expected = "old-0 a 1; old-1 a 2; p - -; q a 1" },
    { .name = "a pod takes only the GPU models that it lists",
      .input = GPU_NODE("a", "8", "8000", MODEL("T4")) GPU_NODE("b", "8", "1000", MODEL("A10"))
               POD("p", "1", WITH(GPU "count: 1, " GPU "card-model: V100|A10, podsim/count: 2"), ""),
      .sql = PLACES,
      .expected = "p-0 b -; p-1 - -" },
    { .name = "a template's annotations count",
      .input = TWO_GPUS WORKLOAD("Deployment", "", "replicas: 3, " TEMPLATE("1", WITH(GPU "milli: 600"), "")),
      .sql = "SELECT count(node), count(DISTINCT gpu) FROM pods",
      .expected = "2 2" },
    { .name = "a Volcano task's annotations count",
      .input = TWO_GPUS
               OBJ("Job, apiVersion: batch.volcano.sh/v1alpha1", "j", "",
                   ", spec: {minAvailable: 1, tasks: [{name: t, replicas: 3, "
                   TEMPLATE("1", WITH(GPU "milli: '600'"), "") "}]}"),
      .policy = USE("gang"),
      .sql = "SELECT count(node), count(DISTINCT gpu) FROM pods",
      .expected = "2 2" },
    { .name = "preemption frees room on one GPU, not across several",
      .input = TWO_GPUS POD("big", "1", SHARE("700", "0s"), ", priority: 5")
               POD("x", "1", SHARE("400", "1s"), ", priority: 1")
               POD("y", "1", SHARE("400", "2s"), ", priority: 2")
               POD("small", "1", SHARE("300", "3s"), ", priority: 3")
               POD("p", "1", SHARE("700", "4s"), ", priority: 4"),
      .sql = "SELECT name FROM evictions UNION ALL SELECT gpu FROM pods WHERE name = 'p' ORDER BY 1",
      .expected = "2; x; y" },
    { .name = "two schedulers that pick one GPU conflict",
      .input = TWO_GPUS POD("p", "1", SHARE("600", "0s"), "")
               POD("q", "1", SHARE("600", "0s"), ", schedulerName: second"),
      .policy = POLICY("schedulers: [{use: default}, {name: second, use: default}]"),
      .sql = "SELECT outcome FROM pods ORDER BY name",
      .expected = "running; failed" },
    { .name = "the GPU of a pod that is already on a node is a guess",
      .input = TWO_GPUS POD("p", "1", SHARES("2", "600", "0s"), ON("a")),
      .sql = "SELECT count, (SELECT count(DISTINCT gpu) FROM pods) FROM notes WHERE kind = 'guess' "
             "AND text LIKE '%share a GPU%'",
      .expected = "2 2" },
    { .name = "fragmentation counts the 300 left, which three of four pods cannot use",
      .input = TWO_THIRDS_FULL POD("p", "1", SHARE("300", "1s"), "") POD("q", "9", SHARE("300", "1s"), ""),
      .sql = "SELECT round(value, 2) FROM summary WHERE metric LIKE 'gpu%percent' ORDER BY metric",
      .expected = "85; 11.25" },
};

#define BUSY_AND_IDLE \
    GPU_NODE("a", "8", "4000", "") GPU_NODE("b", "8", "4000", "") GPU_NODE("c", "8", "1000", "")
static const struct scenario scores[] = {
    { .name = "FGD leaves room that typical pods can use",
      .input = TWO_GPUS POD("x", "0", SHARE("600", "0s"), ON("a")) POD("y", "0", SHARE("500", "0s"), ON("a"))
               POD("p", "0", SHARE("100", "1s"), "") POD("later", "0", SHARES("20", "400", "9s"), ""),
      .policy = USE("fgd"),
      .sql = PLACE_OF_P,
      .expected = "a 2" },
    { .name = "best fit takes the tighter GPU",
      .input = TWO_GPUS POD("x", "0", SHARE("600", "0s"), ON("a")) POD("y", "0", SHARE("500", "0s"), ON("a"))
               POD("p", "0", SHARE("100", "1s"), ""),
      .policy = USE("best-fit"),
      .sql = PLACE_OF_P,
      .expected = "a 1" },
    { .name = "FGD does not strand GPUs for want of CPU",
      .input = GPU_NODE("a", "9", "2000", "") GPU_NODE("b", "64", "2000", "") POD("p", "8", "", "")
               POD("later", "4", SHARES("20", "1000", "9s"), ""),
      .policy = USE("fgd"),
      .sql = PLACE_OF_P,
      .expected = "b -" },
    { .name = "best fit takes the node with least left",
      .input = BUSY_AND_IDLE POD("x", "1", WHOLE("1", "0s"), ON("a")) POD("p", "1", WHOLE("1", "1s"), ""),
      .policy = USE("best-fit"),
      .sql = PLACE_OF_P,
      .expected = "c -" },
    { .name = "the dot product weighs what the pod needs",
      .input = GPU_NODE("a", "64", "8000", "") GPU_NODE("b", "128", "1000", "") POD("p", "60", "", ""),
      .policy = USE("dot-product"),
      .sql = PLACE_OF_P,
      .expected = "a -" },
    { .name = "packing prefers a node in use to a small one",
      .input = BUSY_AND_IDLE POD("x", "1", WHOLE("1", "0s"), ON("a")) POD("p", "1", WHOLE("1", "1s"), ""),
      .policy = USE("gpu-packing"),
      .sql = PLACE_OF_P,
      .expected = "a -" },
    { .name = "packing prefers a GPU in use to any idle GPU",
      .input = BUSY_AND_IDLE POD("x", "1", WHOLE("3", "0s"), ON("a"))
               POD("y", "1", SHARE("100", "0s"), ON("b")) POD("p", "1", SHARE("100", "1s"), ""),
      .policy = USE("gpu-packing"),
      .sql = PLACE_OF_P,
      .expected = "b 1" },
    { .name = "clustering keeps pods with equal GPU counts together",
      .input = BUSY_AND_IDLE POD("x", "1", WHOLE("2", "0s"), ON("a")) POD("y", "1", WHOLE("1", "0s"), ON("b"))
               POD("p", "1", WHOLE("1", "1s"), ""),
      .policy = USE("gpu-clustering"),
      .sql = PLACE_OF_P,
      .expected = "b -" },
    { .name = "ties follow one order of the nodes",
      .input = GPU_NODE("n", "8", "1000", WITH("podsim/count: 9"))
               POD("p", "1m", WITH("podsim/count: 20"), ""),
      .policy = USE("gpu-packing"),
      .sql = "SELECT count(DISTINCT node) FROM pods",
      .expected = "1" },
    { .name = "random uses any GPU",
      .input = GPU_NODE("a", "8", "4000", "") POD("p", "1m", SHARES("40", "10", "0s"), ""),
      .policy = USE("random"),
      .sql = "SELECT count(DISTINCT gpu) FROM pods",
      .expected = "4" },
    { .name = "whole GPUs of any vendor are scored",
      .input = NODE("a", "8, nvidia.com/gpu: 8", "", "") NODE("b", "8, nvidia.com/gpu: 2", "", "")
               POD("p", "1, nvidia.com/gpu: 1", "", ""),
      .policy = USE("best-fit"),
      .sql = "SELECT node, value FROM pods, summary WHERE metric = 'gpu_allocation_percent'",
      .expected = "b 10" },
    { .name = "scoring by GPUs in a cluster without GPUs gives a warning",
      .input = NODE("a", "8", "", "") POD("p", "1", "", ""),
      .policy = USE("fgd"),
      .sql = "SELECT count(*) FROM notes WHERE text LIKE 'profiles score by GPUs%'",
      .expected = "1" },
};
/* clang-format on */

/* Check with SQL, at each binding, that no shared GPU holds over 1000 and no node uses more GPUs than it
 * has. */
static void check_devices(const struct run *run)
{
    assert_no_rows(
        run, "WITH held AS (SELECT node, gpu, scheduled_s, coalesce(ended_s, 1e18) ended_s, 0 + json_extract("
             "  json, '$.containers[0].resources.requests.\"" GPU "milli\"') milli FROM pods JOIN shapes "
             "  USING (shape_id) JOIN specs USING (spec_id) WHERE node NOT NULL), "
             "used AS (SELECT a.node, a.scheduled_s, b.gpu, sum(b.milli) milli FROM (SELECT DISTINCT node, "
             "  scheduled_s FROM held) a JOIN held b ON b.node = a.node AND b.scheduled_s <= a.scheduled_s "
             "  AND b.ended_s > a.scheduled_s GROUP BY 1, 2, 3) "
             "SELECT node FROM used GROUP BY node, scheduled_s HAVING max(iif(gpu, milli, 0)) > 1000 OR "
             "  total(iif(gpu, 1000, milli)) > 1000 * substr(node, 2, 1) "
             "UNION ALL SELECT 'unnumbered' FROM held WHERE (milli < 1000) <> (gpu NOT NULL) "
             "UNION ALL SELECT 'no shares' WHERE NOT EXISTS (SELECT 1 FROM held WHERE gpu)");
}

static void check_lone_scheduler(const struct run *run)
{
    check_devices(run);
    assert_int_equal(run->conflicts, 0);
}

/* A node's name tells how many GPUs it has. */
static void write_churn(uint64_t seed, struct text *out)
{
    static const char *const wishes[] = { "milli: 100", "milli: 300", "milli: 450",
                                          "milli: 500", "milli: 700", "milli: 900",
                                          "count: 0",   "count: 1",   "count: 2" };
    for (unsigned gpus = 1; gpus <= 4; gpus++)
        text_format(out, GPU_NODE("n%u", "16", "%u000", MODEL("m%u")), gpus, gpus % 2, gpus);
    for (unsigned value = 0; value < 3; value++)
        text_format(out, OBJ("PriorityClass", "c%u", "", ", value: %u"), value, value);
    for (uint64_t pod = 0; pod < 30; pod++) {
        uint64_t dice = hash_mix(seed, pod);
        text_format(out,
                    POD("p%u", "%u", WITH(GPU "%s, podsim/at: %us, podsim/duration: %us, podsim/count: %u%s"),
                        ", priorityClassName: c%u"),
                    (unsigned)pod, wishes[dice % ARRAY_LEN(wishes)], (unsigned)(dice >> 8) % 60,
                    5 + (unsigned)(dice >> 16) % 40, 1 + (unsigned)(dice >> 24) % 3,
                    (dice >> 28) % 4 ? "" : ", " GPU "card-model: m1", 1 + (unsigned)(dice >> 32) % 4,
                    (unsigned)(dice >> 40) % 3);
    }
}

#define SLOW_TO_STOP SETTINGS("pods.stopDelay: 3s")

static void check_churn(uint64_t seed)
{
    /* clang-format off */
    static const char *const policies[] = {
        USE("fgd") SETTINGS("faults.cacheLag: 2s"), /* the only one that may conflict */
        USE("fgd") SLOW_TO_STOP, USE("best-fit"), USE("dot-product"), USE("gpu-packing"),
        USE("gpu-clustering"), USE("random") SLOW_TO_STOP, USE("default"), USE("coscheduling"), USE("gang"),
        POLICY("use: [backfill, fgd]"),
        "{actions: 'allocate, preempt, backfill', "
        "tiers: [{plugins: [{name: priority}, {name: predicates}]}]}\n" SLOW_TO_STOP,
    };
    /* clang-format on */
    struct text manifests = { 0 };
    size_t policy = seed % ARRAY_LEN(policies);
    write_churn(seed, &manifests);
    check_both_paths(text_string(&manifests), policies[policy], seed,
                     policy ? check_lone_scheduler : check_devices);
    text_release(&manifests);
}

int main(void)
{
    int failures = RUN_TABLE(devices, check_scenario);
    failures += RUN_TABLE(scores, check_scenario);
    failures += run_seeds("pods that come and go", 24, check_churn);
    return failures != 0;
}
