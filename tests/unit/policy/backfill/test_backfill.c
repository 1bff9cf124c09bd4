/* The fifo and backfill policies: worked examples, and their guarantees checked on seeded random loads. */
#include "base/hash.h"
#include "tests/support/gang_scenario.h"
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

/* clang-format off */
#define FIFO POLICY("use: [fifo]")
#define BACKFILL POLICY("use: [backfill]")
#define EXACT POLICY("use: [backfill], settings: {backfill.runTimeFactor: 1}")
#define JOB_OF(name, at, size, time, estimate) \
    GANG(name, size, "1", time, AT(at), ", runningEstimate: " estimate)
#define BLOCKED \
    NODES("n", "4", "1", "0s") JOB_OF("a", "0s", "2", "100s", "100s") \
    JOB_OF("head", "1s", "3", "50s", "50s")
#define STARTS "SELECT name, round(placed_s) FROM jobs"
#define TWELVE NODES("n", "10", "6", "0s") NODES("late", "2", "6", "100s") GANG("a", "12", "4", "60s", "", "")

static const struct scenario cases[] = {
    { .name = "fifo lets no job overtake the head",
      .input = BLOCKED JOB_OF("short", "2s", "1", "10s", "10s"),
      .policy = FIFO,
      .sql = STARTS,
      .expected = "a 0; head 100; short 100" },
    { .name = "backfill starts what ends in time",
      .input = BLOCKED JOB_OF("short", "2s", "2", "10s", "90s"),
      .policy = BACKFILL,
      .sql = STARTS,
      .expected = "a 0; head 100; short 2" },
    { .name = "backfill uses the estimate, not the true run time",
      .input = BLOCKED JOB_OF("short", "2s", "2", "10s", "200s"),
      .policy = BACKFILL,
      .sql = STARTS,
      .expected = "a 0; head 100; short 150" },
    { .name = "backfill.runTimeFactor makes backfill use the true run time",
      .input = BLOCKED JOB_OF("short", "2s", "2", "10s", "200s"),
      .policy = EXACT,
      .sql = STARTS,
      .expected = "a 0; head 100; short 2" },
    /* The head is to start at 100 s, so a job that arrives at 2 s has 98 s. */
    { .name = "a job without an estimate starts if backfill.defaultEstimate ends in time",
      .input = BLOCKED GANG("short", "2", "1", "10s", AT("2s"), ""),
      .policy = POLICY("use: [backfill], settings: {backfill.defaultEstimate: 97s}"),
      .sql = STARTS,
      .expected = "a 0; head 100; short 2" },
    { .name = "a job without an estimate waits if backfill.defaultEstimate ends too late",
      .input = BLOCKED GANG("short", "2", "1", "10s", AT("2s"), ""),
      .policy = POLICY("use: [backfill], settings: {backfill.defaultEstimate: 99s}"),
      .sql = STARTS,
      .expected = "a 0; head 100; short 150" },
    { .name = "a long job takes only what the head will not need",
      .input = BLOCKED JOB_OF("b", "2s", "1", "1h", "1h") JOB_OF("c", "3s", "1", "1h", "1h"),
      .policy = BACKFILL,
      .sql = STARTS,
      .expected = "a 0; head 100; b 2; c 150" },
    { .name = "the message of a job that waits names the head",
      .input = BLOCKED JOB_OF("c", "3s", "2", "1h", "1h"),
      .policy = BACKFILL,
      .sql = "SELECT message FROM job_causes WHERE cause = 'reserved'",
      .expected = "there is room, but by its estimate it would delay default/head, "
                  "which is to start in 97 s" },
    { .name = "a job that outlives its estimate delays the head, and is not killed",
      .input = BLOCKED JOB_OF("liar", "2s", "2", "200s", "10s"),
      .policy = BACKFILL,
      .sql = STARTS,
      .expected = "a 0; head 202; liar 2" },
    { .name = "a long job keeps off the node that the head is promised",
      .input = NODE("big", "4", "", "") NODE("small", "2", AT("1s"), "")
               GANG("a", "1", "1", "100s", "", ", runningEstimate: 100s")
               GANG("head", "1", "4", "5s", AT("2s"), "") GANG("b", "1", "1", "1h", AT("3s"), ""),
      .policy = BACKFILL,
      .sql = "SELECT job, node, round(scheduled_s) FROM pods",
      .expected = "a big 0; head big 100; b small 3" },
    { .name = "a deadline is an estimate",
      .input = BLOCKED
               OBJ("Job", "j", AT("2s"),
                   ", spec: {activeDeadlineSeconds: 20, " TEMPLATE("2", LASTS("5s"), "") "}")
               NODE("m", "2", WITH("podsim/at: 2s"), ""),
      .policy = BACKFILL,
      .sql = "SELECT count(*) FROM notes WHERE text LIKE '%no time limit%'",
      .expected = "0" },
    { .name = "no member binds until all twelve fit",
      .input = TWELVE,
      .policy = BACKFILL,
      .sql = "SELECT round(min(scheduled_s)), round(max(scheduled_s)), count(node) FROM pods",
      .expected = "100 100 12" },
    { .name = "the cause of that gang's wait is fragmentation",
      .input = TWELVE,
      .policy = FIFO,
      .sql = "SELECT cause, detail, substr(message, 1, 91) FROM job_causes WHERE seconds > 1",
      .expected = "fragmentation cpu 10 of its 12 members fit; "
                  "2 more need 8 cpu, and 20 is free, but at most 2 on one node, whe" },
    { .name = "a gang that can never fit delays no other job",
      .input = NODES("n", "2", "1", "0s") JOB_OF("huge", "0s", "3", "5s", "5s")
               JOB_OF("b", "1s", "2", "5s", "5s"),
      .policy = FIFO,
      .sql = "SELECT name, round(placed_s), (SELECT cause FROM job_causes c WHERE c.name = j.name "
             "AND seconds > 1) FROM jobs j",
      .expected = "huge - shortage; b 1 -" },
    { .name = "a gang that a service keeps from ever fitting delays no other job",
      .input = NODES("n", "2", "1", "0s") WORKLOAD("Deployment", "", TEMPLATE("1", "", ""))
               JOB_OF("big", "1s", "2", "5s", "5s") JOB_OF("b", "2s", "1", "5s", "5s"),
      .policy = FIFO,
      .sql = STARTS,
      .expected = "big -; b 2" },
    { .name = "a gang whose pods are still being made keeps its turn",
      .input = NODES("n", "4", "1", "0s") PLAIN_JOB("a", "4", "1", "10s", WITH("podsim/gang-minimum: 4"))
               POD("p", "1", AT("1s"), ""),
      .policy = FIFO SETTINGS("controllers: {qps: 1, burst: 1}"),
      .sql = "SELECT round(scheduled_s) FROM pods WHERE name = 'p'",
      .expected = "13" },
    { .name = "a job that is overtaken for long counts as starved",
      .input = NODES("n", "2", "1", "0s") JOB_OF("a", "0s", "1", "1h", "2h")
               JOB_OF("head", "1s", "2", "5s", "5s") JOB_OF("b", "2s", "1", "5s", "5s"),
      .policy = BACKFILL,
      .sql = "SELECT name, starved, round(slowdown) FROM jobs",
      .expected = "a 0 1; head 1 360; b 0 1" },
};
/* clang-format on */

enum { JOBS = 40 };

static uint64_t pick(uint64_t seed, uint64_t what, uint64_t job, uint64_t below)
{
    return hash_mix(hash_mix(seed, what), job) % below;
}

static int node_count(uint64_t seed)
{
    return 3 + (int)(seed % 5);
}

/* Every pod takes one of a node's four CPUs, so that counting CPUs says whether a gang fits. */
static void random_load(uint64_t seed, struct text *out)
{
    uint64_t at = 0;
    text_format(out, NODES("n", "%d", "4", "0s"), node_count(seed));
    for (uint64_t job = 0; job < JOBS; job++) {
        uint64_t widest = pick(seed, 1, job, 3) ? 4 : 4 * (uint64_t)node_count(seed);
        at += 1 + pick(seed, 2, job, 12);
        text_format(out, GANG("j%d", "%d", "1", "%dms", AT("%ds"), ""), (int)job, (int)at,
                    1 + (int)pick(seed, 3, job, widest), 2000 + (int)pick(seed, 4, job, 90000));
    }
}

/* A job becomes the head once every earlier job has started.  The head must start as soon as enough of the
 * jobs that were running at that time have ended. */
static void check_head_is_not_delayed(const struct run *run)
{
    struct text sql = { 0 };
    text_format(
        &sql,
        "WITH j AS (SELECT job, count(*) size, min(created_s) asked, max(decided_s) start, min(decided_s) "
        "first, "
        "max(ended_s) end FROM pods GROUP BY job), "
        "h AS (SELECT *, max(asked + 1, coalesce((SELECT max(start) FROM j e WHERE e.asked < j.asked), 0)) "
        "head FROM j), "
        "instants AS (SELECT job, head t FROM h UNION SELECT h.job, j.end FROM h, j WHERE j.end > head) "
        "SELECT job, start, t FROM h JOIN instants USING (job) WHERE start IS NULL OR first < start OR "
        "(start > t + 1e-6 AND size + "
        "(SELECT total(size) FROM j r WHERE r.job <> h.job AND r.start <= h.head AND r.end > t) <= %d)",
        4 * node_count(run->seed));
    assert_no_rows(run, text_string(&sql));
    char *passed =
        query_run(run, "SELECT count(*) > 0 FROM jobs a, jobs b WHERE a.submitted_s < b.submitted_s AND "
                       "a.placed_s > b.placed_s");
    assert_string_equal(passed, "1");
    free(passed);
    text_release(&sql);
}

static void check_order_is_kept(const struct run *run)
{
    assert_no_rows(run, "SELECT a.name FROM jobs a, jobs b WHERE a.placed_s IS NULL OR (a.submitted_s < "
                        "b.submitted_s AND a.placed_s > b.placed_s)");
}

static void check_load(uint64_t seed)
{
    struct text load = { 0 };
    random_load(seed, &load);
    check_both_paths(text_string(&load), EXACT, seed, check_head_is_not_delayed);
    check_both_paths(text_string(&load), FIFO, seed, check_order_is_kept);
    text_release(&load);
}

static void check_gangs_are_whole(const struct run *run)
{
    assert_no_rows(
        run, "SELECT name FROM jobs j WHERE (SELECT count(*) FROM pods WHERE job = j.name AND decided_s = "
             "(SELECT min(decided_s) FROM pods WHERE job = j.name)) BETWEEN 1 AND minimum - 1");
}

static void check_any_cluster(uint64_t seed)
{
    struct text manifests = { 0 };
    random_manifests(seed, &manifests);
    check_both_paths(text_string(&manifests), BACKFILL SETTINGS("gangs.everyJob: true"), seed,
                     check_gangs_are_whole);
    text_release(&manifests);
}

int main(void)
{
    int failures = RUN_TABLE(cases, check_scenario);
    failures += run_seeds("random loads", 20, check_load);
    failures += run_seeds("random clusters", 8, check_any_cluster);
    return failures != 0;
}
