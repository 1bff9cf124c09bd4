/* Deep backlogs, in which the fast path passes over retries and trials.  PODSIM_SEEDS=N tries more of them.
 */
#include "base/hash.h"
#include "policy/component/policy.h"
#include "tests/support/audit_scenario.h"
#include "tests/support/properties.h"

enum { NODES = 6, JOBS = 36, LOGGED_PODS = 50 };

#define SHUNS_K0                                                                                             \
    ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: pool, "   \
    "labelSelector: {matchLabels: {kind: k0}}}]}}"

struct dice {
    uint64_t seed, throws;
    struct text *out;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

/* Write the text once in `times`. */
static void sometimes(struct dice *dice, int times, const char *text)
{
    text_format(dice->out, "%s", roll(dice, times) ? "" : text);
}

static void write_node(struct dice *dice, int node, bool is_tight)
{
    text_format(dice->out, "---\n{kind: Node, metadata: {name: n%d, labels: {pool: p%d}, annotations: {",
                node, node % 2);
    text_format(dice->out, "podsim/at: %ds", node == NODES - 1 ? roll(dice, 160) : 0);
    sometimes(dice, 15, ", podsim/until: 170s");
    text_format(dice->out, "}}, spec: {");
    sometimes(dice, 8, "taints: [{key: t, effect: NoSchedule}]");
    text_format(dice->out, "}, status: {allocatable: {cpu: %d, ", 4 + roll(dice, 6));
    text_format(dice->out, "memory: %dGi, pods: 110}}}\n", is_tight ? 4 + roll(dice, 6) : 64);
}

static void write_job(struct dice *dice, int job, bool gangs)
{
    int pods = 1 + roll(dice, 5);
    int seconds = 5 + roll(dice, dice->seed % 5 ? 60 : 900);
    text_format(dice->out, "---\n{kind: Job, metadata: {name: j%d, annotations: {podsim/at: %dms, ", job,
                roll(dice, 90000));
    text_format(dice->out, "podsim/estimate: %ds", seconds * (1 + roll(dice, 3)));
    if (gangs)
        text_format(dice->out, ", podsim/gang-minimum: '%d'", pods);
    sometimes(dice, 12, ", podsim/until: 130s");
    text_format(dice->out, "}}, spec: {parallelism: %d, completions: %d, template: {metadata: {", pods, pods);
    text_format(dice->out, "labels: {kind: k%d}, annotations: {podsim/duration: %ds}}, spec: {", job % 4,
                seconds);
    text_format(dice->out, "containers: [{name: c, resources: {requests: {cpu: %d, ",
                roll(dice, 30) ? 1 + roll(dice, 4) : 12);
    text_format(dice->out, "memory: %dMi}}", 100 + roll(dice, 3000));
    sometimes(dice, 20, ", ports: [{containerPort: 80, hostPort: 80}]");
    text_format(dice->out, "}], priority: %d", dice->seed % 3 ? 0 : roll(dice, 3));
    sometimes(dice, 2, ", preemptionPolicy: Never");
    sometimes(dice, 5, ", nodeSelector: {pool: p0}");
    sometimes(dice, 6, ", tolerations: [{key: t, operator: Exists}]");
    sometimes(dice, 25, SHUNS_K0);
    text_format(dice->out, "}}}}\n");
}

static void write_backlog(struct dice *dice, bool gangs)
{
    bool is_tight = roll(dice, 3) == 0;
    for (int node = 0; node < NODES; node++)
        write_node(dice, node, is_tight);
    for (int job = 0; job < JOBS; job++)
        write_job(dice, job, gangs);
    sometimes(dice, 3, OBJ("Service", "s", AT("100s"), ", spec: {selector: {kind: k1}}"));
    sometimes(dice, 4, WORKLOAD("DaemonSet", AT("110s"), TEMPLATE("500m", "", ", priority: 9")));
}

static void check_retried_often(const struct run *run)
{
    uint32_t most = 0;
    EACH (pod, run->pods)
        most = MAX(most, pod->attempts);
    assert_true(most > 5);
}

/* A slow cycle keeps the loop busy, as thousands of pods would. */
static void under_kube_scheduler(uint64_t seed)
{
    static const char *const cycles[] = { "3ms", "40ms", "250ms" };
    struct text manifests = { 0 };
    struct text policy = { 0 };
    struct dice dice = { seed, 0, &manifests };
    write_backlog(&dice, false);
    dice.out = &policy;
    sometimes(&dice, 3, SCHEDULER("podMaxBackoffSeconds: 2"));
    text_format(&policy, "---\n{kind: Policy, settings: {scheduler.cycle: %s", cycles[roll(&dice, 3)]);
    sometimes(&dice, 2, ", kubernetes.version: '1.31'");
    sometimes(&dice, 3, ", scheduler.qps: 5, scheduler.burst: 2");
    sometimes(&dice, 3, ", pods.stopDelay: 3s");
    sometimes(&dice, 4, ", faults.outageFrom: 120s, faults.outageFor: 20s");
    text_format(&policy, "}}\n");
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check_retried_often);
    text_release(&manifests);
    text_release(&policy);
}

static void check_some_wait_in_line(const struct run *run)
{
    assert_true(run->queue_heads.len > 0);
}

static void under_backfill(uint64_t seed)
{
    struct text manifests = { 0 };
    write_backlog(&(struct dice){ seed, 0, &manifests }, true);
    check_both_paths(text_string(&manifests),
                     seed % 4 ? POLICY("use: [backfill]")
                              : POLICY("use: [backfill], settings: {backfill.runTimeFactor: 1.5}"),
                     seed, check_some_wait_in_line);
    text_release(&manifests);
}

#define LOGGED_POD(cpu, memory, more)                                                                        \
    ", responseObject: {kind: Pod, metadata: {name: p%d}, spec: {containers: [{name: c, resources: "         \
    "{requests: {cpu: " cpu ", memory: " memory "}}}]" more "}}"

/* Every pod is created at once, and then two at a time run for a second each. */
static void write_log(struct dice *dice)
{
    text_format(dice->out,
                EVENT("00", "admin", "create", "resource: nodes, name: n", "200",
                      ", responseObject: {kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 6, "
                      "memory: %dMi, pods: 9}}}"),
                2000 + roll(dice, 1000));
    for (int pod = 0; pod < LOGGED_PODS; pod++) {
        int cpu = 1 + roll(dice, 3);
        text_format(dice->out,
                    EVENT("01", "admin", "create", A_POD("p%d"), "201", LOGGED_POD("%d", "%dMi", "")), pod,
                    pod, cpu, 100 + roll(dice, 900));
    }
    for (int pod = 0; pod < LOGGED_PODS; pod++) {
        text_format(dice->out, BIND("%02d", "p%d", "n"), pod, 2 + pod);
        text_format(dice->out, PHASE("%02d.5", "p%d", "Succeeded"), pod, 3 + pod);
    }
}

static char *recorded_causes(const char *log)
{
    struct error err;
    struct trace *trace = trace_of(log);
    struct policy *policy = policy_of(RECORDED, trace);
    struct run *run = policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = NEVER }, &err);
    assert_non_null(run);
    char *causes = query_run(
        run, "SELECT name, cause, detail, seconds FROM causes WHERE name <> 'p99' ORDER BY 1, 2, 3");
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
    return causes;
}

/* One pod with anti-affinity makes podsim filter every shape by itself. */
static void as_recorded(uint64_t seed)
{
    struct text log = { 0 };
    write_log(&(struct dice){ seed, 0, &log });
    char *grouped = recorded_causes(text_string(&log));
    text_format(
        &log,
        EVENT("52.5", "admin", "create", A_POD("p99"), "201",
              LOGGED_POD("1", "1Mi",
                         ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                         "[{topologyKey: pool, labelSelector: {matchLabels: {kind: none}}}]}}")),
        99);
    char *alone = recorded_causes(text_string(&log));
    assert_non_null(strstr(alone, "shortage"));
    assert_string_equal(grouped, alone);
    free(grouped);
    free(alone);
    text_release(&log);
}

int main(void)
{
    int failures = run_seeds("a backlog under kube-scheduler", 30, under_kube_scheduler);
    failures += run_seeds("a backlog under backfill", 20, under_backfill);
    failures += run_seeds("a recorded backlog", 5, as_recorded);
    return failures != 0;
}
