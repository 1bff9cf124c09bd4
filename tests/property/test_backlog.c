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

static void under_coscheduling(uint64_t seed)
{
    static const char *const cycles[] = { "3ms", "40ms", "250ms" };
    static const char *const arguments[] = { "", "", "podGroupBackoffSeconds: 3",
                                             "permitWaitingTimeSeconds: 4, podGroupRejectPercentage: 50" };
    struct text manifests = { 0 };
    struct text policy = { 0 };
    struct dice dice = { seed, 0, &manifests };
    write_backlog(&dice, true);
    dice.out = &policy;
    text_format(&policy,
                SCHEDULER("podMaxBackoffSeconds: %d, profiles: [{plugins: {multiPoint: {enabled: [{name: "
                          "Coscheduling}]}, queueSort: {disabled: [{name: PrioritySort}]}}, "
                          "pluginConfig: [{name: Coscheduling, args: {%s}}]}]"),
                seed % 2 ? 2 : 10, arguments[roll(&dice, 4)]);
    text_format(&policy, "---\n{kind: Policy, settings: {scheduler.cycle: %s", cycles[roll(&dice, 3)]);
    sometimes(&dice, 3, ", kubernetes.version: '1.31'");
    sometimes(&dice, 3, ", scheduler.qps: 5, scheduler.burst: 2");
    sometimes(&dice, 3, ", pods.stopDelay: 3s");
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

#define REFUSAL(time, name)                                                                                  \
    EVENT(time, "kube-scheduler", "patch", A_POD(name) ", subresource: status", "200",                       \
          ", requestObject: {status: {conditions: [{type: PodScheduled, status: 'False', reason: "           \
          "Unschedulable}]}}")

enum { BUSY_NODES = 4, BUSY_PODS = 120, NODE_CPU = 6, NODE_GIB = 8, TICKS = 590 };

struct logged_pod {
    int cpu, gib;
    int created, ends; /* in ticks of a tenth of a second */
    int node;
    enum { LOGGED_WAITING, LOGGED_RUNNING, LOGGED_GONE } state;
};

/* The first node with room for the pod, or BUSY_NODES. */
static int first_fit(const struct logged_pod *pods, const struct logged_pod *pod)
{
    int cpu[BUSY_NODES] = { 0 };
    int gib[BUSY_NODES] = { 0 };
    int node = 0;
    for (const struct logged_pod *other = pods; other < pods + BUSY_PODS; other++) {
        cpu[other->node] += other->state == LOGGED_RUNNING ? other->cpu : 0;
        gib[other->node] += other->state == LOGGED_RUNNING ? other->gib : 0;
    }
    while (node < BUSY_NODES && (cpu[node] + pod->cpu > NODE_CPU || gib[node] + pod->gib > NODE_GIB))
        node++;
    return node;
}

static void write_turn(struct dice *dice, struct logged_pod *pods, int id, int tick, bool may_bind)
{
    struct logged_pod *pod = &pods[id];
    char time[32];
    snprintf(time, sizeof time, "%02d.%d%03d", tick / 10, tick % 10, id);
    if (pod->state == LOGGED_RUNNING && tick == pod->ends) {
        text_format(dice->out, PHASE("%s", "p%d", "Succeeded"), id, time);
        pod->state = LOGGED_GONE;
    } else if (pod->state != LOGGED_WAITING || tick < pod->created) {
        return;
    } else if (tick == pod->created) {
        text_format(
            dice->out,
            EVENT("%s", "admin", "create", A_POD("p%d"), "201", LOGGED_POD("%d", "%dGi", ", priority: %d")),
            id, time, id, pod->cpu, pod->gib, roll(dice, 8) == 0);
    } else if (roll(dice, 1500) == 0) {
        text_format(dice->out, DELETE("%s", "admin", "p%d"), id, time);
        pod->state = LOGGED_GONE;
    } else if (roll(dice, 300) == 0) {
        text_format(dice->out, REFUSAL("%s", "p%d"), id, time);
    } else if (may_bind && roll(dice, 8) == 0 && first_fit(pods, pod) < BUSY_NODES) {
        pod->node = first_fit(pods, pod);
        pod->ends = tick + 1 + roll(dice, 60);
        pod->state = LOGGED_RUNNING;
        text_format(dice->out, BIND("%s", "p%d", "n%d"), id, time, pod->node);
    }
}

/* More pods arrive than can run, and are bound in no fixed order.  The scheduler may pause for too long. */
static void write_busy_log(struct dice *dice)
{
    struct logged_pod pods[BUSY_PODS];
    int pause = roll(dice, 2 * TICKS);
    int most_gib = 1 + roll(dice, 5);
    for (int node = 0; node < BUSY_NODES; node++)
        text_format(
            dice->out,
            EVENT("00", "admin", "create", "resource: nodes, name: n%d", "200",
                  ", responseObject: {kind: Node, metadata: {name: n%d}, status: {allocatable: {cpu: %d, "
                  "memory: %dGi, pods: 99}}}"),
            node, node, NODE_CPU, NODE_GIB);
    for (int id = 0; id < BUSY_PODS; id++) {
        pods[id] = (struct logged_pod){ .cpu = 2 + roll(dice, 3) };
        pods[id].gib = 1 + roll(dice, most_gib);
        pods[id].created = 1 + roll(dice, 200);
    }
    for (int tick = 1; tick < TICKS; tick++)
        for (int id = 0; id < BUSY_PODS; id++)
            write_turn(dice, pods, id, tick, tick < pause || tick > pause + 180);
}

static char *query_recorded(const char *log, bool keeps_wait_periods, const char *sql)
{
    struct error err;
    struct trace *trace = trace_of(log);
    struct policy *policy = policy_of(RECORDED, trace);
    policy->keeps_wait_periods = keeps_wait_periods;
    struct run *run = policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = NEVER }, &err);
    assert_non_null(run);
    char *rows = query_run(run, sql);
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
    return rows;
}

static char *recorded_causes(const char *log)
{
    return query_recorded(
        log, false, "SELECT name, cause, detail, seconds FROM causes WHERE name <> 'p99' ORDER BY 1, 2, 3");
}

/* A run that keeps its wait periods charges every pod by itself. */
static void by_class_and_by_pod(uint64_t seed)
{
    static const char sql[] = "SELECT name, cause, detail, seconds, seen_s FROM causes UNION ALL "
                              "SELECT NULL, cause, detail, pods, NULL FROM final_causes";
    struct text log = { 0 };
    write_busy_log(&(struct dice){ seed, 0, &log });
    char *by_class = query_recorded(text_string(&log), false, sql);
    char *by_pod = query_recorded(text_string(&log), true, sql);
    assert_non_null(strstr(by_pod, "shortage"));
    assert_non_null(strstr(by_pod, "fragmentation"));
    assert_non_null(strstr(by_pod, "back-off"));
    assert_string_equal(by_class, by_pod);
    free(by_class);
    free(by_pod);
    text_release(&log);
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
    failures += run_seeds("a backlog under Coscheduling", 20, under_coscheduling);
    failures += run_seeds("a backlog under backfill", 20, under_backfill);
    failures += run_seeds("a recorded backlog", 5, as_recorded);
    failures += run_seeds("a recorded backlog, by class and by pod", 20, by_class_and_by_pod);
    return failures != 0;
}
