/* Summary metrics, on scenarios whose values follow from their times.  Values are rounded to whole seconds,
 * since scheduling adds a few milliseconds to each. */
#include "results/metrics/metric_info.h"
#include "tests/support/audit_scenario.h"
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define METRICS(names) "SELECT metric, round(value) FROM summary WHERE metric GLOB '" names "' ORDER BY 1"
/* With fewer than ten samples, p90 and above equal the maximum. */
#define SPREAD(name, mean, p50, max) \
    name ".max " max "; " name ".mean " mean "; " name ".p50 " p50 "; " name ".p90 " max "; " name ".p95 " \
    max "; " name ".p99 " max

#define STARTS_AT(time, name) CREATE("01", name, "") BIND("10", name, "n") PHASE(time, name, "Running")

static const struct scenario start_delay[] = {
    { .name = "start_delay runs from the binding to the start: 1, 2, 3 and 10 s",
      .input = START STARTS_AT("11", "a") STARTS_AT("12", "b") STARTS_AT("13", "c") STARTS_AT("20", "d") END,
      .policy = RECORDED,
      .sql = METRICS("start_delay.*"),
      .expected = SPREAD("start_delay", "4", "2", "10") },
    { .name = "start_delay leaves out pods that were already on a node, and pods that never start",
      .input = NODE("n", "2", "", "") POD("old", "1", "", ", nodeName: n") POD("new", "1", "", "")
               POD("huge", "9", "", ""),
      .policy = SETTINGS("pods.startDelay: 8s"),
      .sql = METRICS("start_delay.*"),
      .expected = SPREAD("start_delay", "8", "8", "8") },
};

/* `wide` arrives at 1 s, needs the whole node, and then runs for 10 s.  So its slowdown reaches 10 if
 * `first` lasts for 91 s. */
#define WAITS_FOR(time) \
    NODE("n", "2", "", "") PLAIN_JOB("first", "1", "1", time, "") \
    PLAIN_JOB("wide", "1", "2", "10s", AT("1s"))
#define OVERTAKER PLAIN_JOB("small", "1", "1", "5s", AT("2s"))

static const struct scenario starvation[] = {
    { .name = "a job that is overtaken, with a slowdown of 10.4, is starved",
      .input = WAITS_FOR("95s") OVERTAKER,
      .sql = METRICS("jobs.starved"),
      .expected = "jobs.starved 1" },
    { .name = "a job that is overtaken, with a slowdown of 9.4, is not starved",
      .input = WAITS_FOR("85s") OVERTAKER,
      .sql = METRICS("jobs.starved"),
      .expected = "jobs.starved 0" },
    { .name = "a job that no later job overtakes is not starved",
      .input = WAITS_FOR("1h"),
      .sql = METRICS("jobs.starved"),
      .expected = "jobs.starved 0" },
    { .name = "a job that is overtaken and never starts is starved",
      .input = NODE("n", "2", "", "") PLAIN_JOB("huge", "1", "3", "10s", "") OVERTAKER,
      .sql = METRICS("jobs.starved"),
      .expected = "jobs.starved 1" },
};

/* Both replicas are evicted at 50 s, and one finds room at 60 s. */
#define TWO_EVICTED \
    NODE("x", "2", WITH("podsim/drain: 50s"), "") NODE("y", "1", AT("60s"), "") \
    WORKLOAD("Deployment", "", "replicas: 2, " TEMPLATE("1", "", ""))

static const struct scenario recovery[] = {
    { .name = "recovery runs from the eviction to the replacement's start: 12 and 32 s",
      .input = TWO_EVICTED NODE("z", "1", AT("80s"), ""),
      .policy = SETTINGS("pods.startDelay: 2s"),
      .sql = METRICS("recovery.*"),
      .expected = SPREAD("recovery", "22", "12", "32") },
    { .name = "a replacement that never starts counts to the end of the run: 10 and 50 s",
      .input = TWO_EVICTED OBJ("Namespace", "end", AT("100s"), ""),
      .sql = METRICS("recovery.*"),
      .expected = SPREAD("recovery", "30", "10", "50") },
};

/* Each of the two members has 3 CPUs and 2 GPUs.  One is evicted at 50 s, and is replaced at 70 s. */
#define MEMBER_SIZE "cpu: 3, nvidia.com/gpu: 2"
#define GPU_NODE(name, meta) OBJ("Node", name, meta, ", status: {allocatable: {" MEMBER_SIZE ", pods: 9}}")
#define PAIR \
    VCJOB("a", "", "{name: w, replicas: 2, " TEMPLATE("3, nvidia.com/gpu: 2", LASTS("100s"), "") "}", "")
#define INTERRUPTED GPU_NODE("x", WITH("podsim/drain: 50s")) GPU_NODE("y", "") GPU_NODE("z", AT("70s")) PAIR

static const struct scenario waste[] = {
    { .name = "work_lost is the first 50 s of both members",
      .input = INTERRUPTED,
      .sql = METRICS("work_lost.*"),
      .expected = "work_lost.cpu_seconds 300; work_lost.nvidia.com/gpu_seconds 200" },
    { .name = "with a checkpoint at 40 s, work_lost is the 10 s since then",
      .input = INTERRUPTED,
      .policy = SETTINGS("jobs.checkpointInterval: 20s"),
      .sql = METRICS("work_lost.*"),
      .expected = "work_lost.cpu_seconds 60; work_lost.nvidia.com/gpu_seconds 40" },
    { .name = "gangs.idle is the 20 s for which the other member waits",
      .input = INTERRUPTED,
      .sql = METRICS("gangs.idle.*"),
      .expected = "gangs.idle.cpu_seconds 60; gangs.idle.nvidia.com/gpu_seconds 40" },
    { .name = "a member that waits 30 s for the first start is idle, and loses no work",
      .input = GPU_NODE("x", "") GPU_NODE("y", AT("30s")) PAIR,
      .sql = METRICS("*.cpu_seconds"),
      .expected = "gangs.idle.cpu_seconds 90; work_lost.cpu_seconds 0" },
};
/* clang-format on */

static const struct unit_row {
    const char *metric;
    double value;
    const char *text;
} units[] = {
    { "slowdown.mean", 90, "90" },
    { "slowdown.max", 90, "90" },
    { "job_wait.max", 2.5, "2.5 s" },
    { "time.end", 2.5, "2.5 s" },
    { "disruption.same_node", 50, "50%" },
    { "utilisation.pods", 50, "50%" },
    { "slowdown.mean", 1.4e-6, "0.0000014" },
};

static void check_unit(void **state)
{
    const struct unit_row *row = *state;
    assert_string_equal(amount_text(row->value, metric_info_of(row->metric).unit).text, row->text);
}

int main(void)
{
    int failures = RUN_TABLE(start_delay, check_scenario);
    failures += RUN_TABLE(starvation, check_scenario);
    failures += RUN_TABLE(recovery, check_scenario);
    failures += RUN_TABLE(waste, check_scenario);
    failures += RUN_TABLE(units, check_unit);
    return failures != 0;
}
