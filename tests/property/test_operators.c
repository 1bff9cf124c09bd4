/* What must hold for operators' jobs and CronJobs while nodes are drained.  PODSIM_SEEDS=N tries more. */
#include "base/hash.h"
#include "base/text.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 24, NODES = 8, JOBS = 6 };

struct dice {
    uint64_t seed, throws;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

#define POD_TEMPLATE "{spec: {" CPU("1") "}}"

/* Each kind restarts as often as it must, and cleans up, so that every job can succeed. */
static void write_job(struct dice *dice, int number, struct text *out)
{
    static const struct {
        const char *kind, *before_count, *after_count;
    } kinds[] = {
        { "JobSet",
          "failurePolicy: {maxRestarts: 99}, replicatedJobs: [{name: w, replicas: 2, template: {spec: {"
          "backoffLimit: 1, completions: 3, parallelism: ",
          ", template: " POD_TEMPLATE "}}}]" },
        { "PyTorchJob",
          "runPolicy: {cleanPodPolicy: All}, pytorchReplicaSpecs: {Master: {template: " POD_TEMPLATE
          "}, Worker: {replicas: ",
          ", template: " POD_TEMPLATE "}}" },
        { "MPIJob",
          "runPolicy: {cleanPodPolicy: All}, launcherCreationPolicy: WaitForWorkersReady, "
          "mpiReplicaSpecs: {Launcher: {template: " POD_TEMPLATE "}, Worker: {replicas: ",
          ", template: " POD_TEMPLATE "}}" },
        { "SparkApplication", "restartPolicy: {type: Always}, driver: {}, executor: {instances: ", "}" },
    };
    size_t kind = (size_t)roll(dice, ARRAY_LEN(kinds));
    int at = roll(dice, 300);
    int duration = 30 + roll(dice, 200);
    text_format(out,
                "---\n{kind: %s, metadata: {name: j%d, annotations: {podsim/at: %ds, podsim/duration: %ds}}, "
                "spec: {%s%d%s}}\n",
                kinds[kind].kind, number, at, duration, kinds[kind].before_count, 1 + roll(dice, 3),
                kinds[kind].after_count);
}

static void write_scenario(struct dice *dice, struct text *out)
{
    for (int node = 0; node < NODES; node++)
        text_format(out, NODE("n%d", "12", WITH("%s: %ds"), ""), node,
                    node % 2 ? "podsim/drain" : "podsim/at", node % 2 ? roll(dice, 500) : 0);
    for (int job = 0; job < JOBS; job++)
        write_job(dice, job, out);
    text_format(out,
                OBJ("CronJob", "c", WITH("podsim/until: 20m, podsim/duration: %ds"),
                    ", spec: {schedule: '* * * * *', concurrencyPolicy: Forbid, "
                    "jobTemplate: {spec: {template: " POD_TEMPLATE "}}}"),
                20 + roll(dice, 120));
}

static void check_run(const struct run *run)
{
    assert_no_rows(run, "SELECT name FROM jobs WHERE kind <> 'Job' AND outcome <> 'succeeded'");
    assert_no_rows(run, "SELECT name FROM pods WHERE outcome IN ('running', 'pending')");
    assert_no_rows(run, "SELECT 1 WHERE (SELECT count(*) FROM jobs WHERE kind <> 'Job') <> 6 "
                        "OR (SELECT count(*) FROM jobs WHERE kind = 'Job') < 4");
    /* No name is in use twice, no task has two first pods, and Forbid allows no overlap. */
    assert_no_rows(run, "SELECT a.name FROM pods a JOIN pods b ON a.name = b.name AND a.pod_id < b.pod_id "
                        "WHERE b.created_s < a.ended_s");
    assert_no_rows(run, "SELECT name FROM jobs j WHERE size < "
                        "(SELECT count(*) FROM pods WHERE job = j.name AND replaces IS NULL)");
    assert_no_rows(run, "SELECT a.name FROM jobs a JOIN jobs b ON a.kind = 'Job' AND b.kind = 'Job' "
                        "WHERE a.submitted_s < b.submitted_s AND b.submitted_s < a.finished_s");
}

static void check_seed(uint64_t seed)
{
    static const char *const policies[] = { POLICY("use: [default]"),      POLICY("use: [gang]"),
                                            POLICY("use: [coscheduling]"), POLICY("use: [native-gang]"),
                                            POLICY("use: [kueue]"),        POLICY("use: [backfill]"),
                                            POLICY("use: [fifo]") };
    struct text scenario = { 0 };
    write_scenario(&(struct dice){ seed, 0 }, &scenario);
    check_both_paths(text_string(&scenario), policies[seed % ARRAY_LEN(policies)], seed, check_run);
    text_release(&scenario);
}

int main(void)
{
    return run_seeds("operators", USUAL_SEEDS, check_seed) != 0;
}
