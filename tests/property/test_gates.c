/* Seeded clusters with one thing wrong: no gate may pass, however the run ends. */
#include "analysis/common/gate.h"
#include "base/hash.h"
#include "tests/support/properties.h"
#include "whatif/what_if.h"

enum { LIMIT_S = 120 };

static const char *const gates[] = { "pending.p50 > 120s",  "pending.p99 > 120s",
                                     "pending.max > 120s",  "wait.mean > 120s",
                                     "job_wait.p50 > 120s", "pending_of_placed.p90 > 120s",
                                     "pods.unserved > 0",   "pods.never_placed > 0" };

/* Each is a policy, and a manifest whose pod never gets a node under it.  %d is when it arrives. */
/* clang-format off */
#define ARRIVES WITH("podsim/at: %ds")
#define STUCK_JOB(meta, cpu) OBJ("Job", "stuck", ARRIVES meta, ", spec: {" TEMPLATE(cpu, LASTS("1s"), "") "}")
static const struct { const char *policy, *manifest; } faults[] = {
    { "default",      POD("stuck", "400", ARRIVES, "") },
    { "default",      POD("stuck", "1", ARRIVES, ", nodeSelector: {disk: none}") },
    { "default",      POD("stuck", "1", ARRIVES, ", schedulingGates: [{name: never}]") },
    { "autoscale",    POD("stuck", "400", ARRIVES, "") },
    { "gang",         STUCK_JOB("", "400") },
    { "backfill",     STUCK_JOB("", "400") },
    { "coscheduling", STUCK_JOB("", "400") },
    { "kueue",        STUCK_JOB(LABELS("kueue.x-k8s.io/queue-name: nowhere"), "400") },
};
/* clang-format on */

static int drawn(uint64_t seed, uint64_t purpose, int below)
{
    return (int)(hash_mix(hash_mix(seed, purpose), 1) % (uint64_t)below);
}

#define NOT_EVICTED WITH("cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'")

/* There is room for every Job at once.  Some outlast any --until that is drawn, so that the run does not
 * settle. */
static void healthy_cluster(uint64_t seed, struct text *out)
{
    text_format(out, NODE("n", "64", WITH("podsim/count: '3'"), ""));
    for (int job = 0; job < 1 + drawn(seed, 1, 30); job++)
        text_format(out,
                    OBJ("Job", "j%d", WITH("podsim/at: %ds, podsim/duration: %ds"),
                        ", spec: {" TEMPLATE("1", NOT_EVICTED, "") "}"),
                    job, job ? drawn(seed, 100 + (uint64_t)job, 60) : 0,
                    1 + drawn(seed, 200 + (uint64_t)job, seed % 3 ? 100 : 9000));
}

/* How many of the gates a replay passes. */
static size_t gates_passed(const char *manifests, const char *policy_name, const char *loss, uint64_t seed,
                           usec until)
{
    struct error err;
    struct trace *trace = trace_of(manifests);
    assert_int_equal(loss ? what_if_apply(trace, WHAT_IF_LOSE, loss, &err) : 0, 0);
    struct policy *policy = policy_load(policy_name, NULL, 0, (struct permissions){ 0 }, trace, &err);
    assert_non_null(policy);
    struct run *run =
        policy_run(policy, trace, &(struct replay_options){ .seed = seed, .until = until }, &err);
    assert_non_null(run);
    struct metrics metrics = metrics_of(run);
    size_t passed = 0;
    for (size_t i = 0; i < ARRAY_LEN(gates); i++) {
        struct rule rule;
        struct gate_result result;
        assert_int_equal(rule_parse(gates[i], &rule, &err), 0);
        assert_int_equal(gate_judge_run(&rule, &metrics, &result, &err), 0);
        passed += result.answer == ANSWER_YES;
    }
    metrics_release(&metrics);
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
    return passed;
}

static void check_seed(uint64_t seed)
{
    const char *policy = faults[seed % ARRAY_LEN(faults)].policy;
    const char *fault = faults[seed % ARRAY_LEN(faults)].manifest;
    int until_s = LIMIT_S + 1 + drawn(seed, 2, 2000);
    const usec untils[] = { NEVER, (LIMIT_S + 1) * SECOND, until_s * SECOND };
    struct text healthy = { 0 };
    struct text faulty = { 0 };
    struct text late_loss = { 0 };
    healthy_cluster(seed, &healthy);
    const char *arrival = strstr(fault, "%d");
    text_format(&faulty, "%s%.*s%d%s", text_string(&healthy), (int)(arrival - fault), fault,
                drawn(seed, 3, LIMIT_S + 2), arrival + 2);
    text_format(&late_loss, "n-0@%ds", until_s + 1 + drawn(seed, 4, 100));
    for (size_t i = 0; i < ARRAY_LEN(untils); i++) {
        assert_int_equal(gates_passed(text_string(&healthy), policy, NULL, seed, untils[i]),
                         ARRAY_LEN(gates));
        assert_int_equal(gates_passed(text_string(&faulty), policy, NULL, seed, untils[i]), 0);
        if (untils[i] != NEVER)
            assert_int_equal(
                gates_passed(text_string(&healthy), policy, text_string(&late_loss), seed, untils[i]), 0);
    }
    text_release(&healthy);
    text_release(&faulty);
    text_release(&late_loss);
}

int main(void)
{
    return run_seeds("gates", 48, check_seed) != 0;
}
