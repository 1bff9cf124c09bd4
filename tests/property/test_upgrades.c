/* On seeded random clusters, no upgrade breaks a budget or exceeds its surge, and survive agrees with a count
 * of the room that is left.  PODSIM_SEEDS=N tries more. */
#include <stdio.h>

#include "analysis/survive/outage.h"
#include "base/hash.h"
#include "tests/support/properties.h"
#include "whatif/what_if.h"

enum { USUAL_SEEDS = 40, SERVICES = 3, ZONES = 3, MOST_NODES = 7 };

/* Every pod takes one CPU. */
struct plan {
    int nodes, cpus[MOST_NODES];
    int replicas[SERVICES], wanted[SERVICES]; /* `wanted` is what the budget keeps ready */
    int pods, surge, unavailable;
};

static int roll(uint64_t seed, int purpose, int sides)
{
    return (int)(hash_mix(seed, (uint64_t)purpose) % (uint64_t)sides);
}

static struct plan plan_for(uint64_t seed)
{
    struct plan plan = { .nodes = 4 + roll(seed, 0, MOST_NODES - 3),
                         .surge = roll(seed, 1, 4),
                         .unavailable = roll(seed, 2, 2) };
    for (int node = 0; node < plan.nodes; node++)
        plan.cpus[node] = 3 + roll(seed, 10 + node, 3);
    for (int service = 0; service < SERVICES; service++) {
        plan.replicas[service] = 2 + roll(seed, 20 + service, 3);
        plan.wanted[service] = plan.replicas[service] - 1 - roll(seed, 30 + service, 2);
        plan.pods += plan.replicas[service];
    }
    return plan;
}

static void write_cluster(uint64_t seed, const struct plan *plan, bool has_stateful_sets, struct text *out)
{
    for (int node = 0; node < plan->nodes; node++)
        text_format(out, NODE("n%d", "%d", LABELS("node-pool: p, topology.kubernetes.io/zone: z%d"), ""),
                    node, node % ZONES, plan->cpus[node]);
    for (int service = 0; service < SERVICES; service++) {
        text_format(out,
                    "---\n{kind: %s, metadata: {name: s%d}, spec: {replicas: %d, selector: {matchLabels: "
                    "{app: s%d}}, "
                    "template: {metadata: {labels: {app: s%d}, annotations: {podsim/ready-delay: %ds, "
                    "podsim/stop-delay: %ds}}, "
                    "spec: {" CPU("1") "}}}}\n",
                    has_stateful_sets && roll(seed, 40 + service, 2) ? "StatefulSet" : "Deployment", service,
                    plan->replicas[service], service, service, roll(seed, 50 + service, 90),
                    roll(seed, 60 + service, 20));
        text_format(out,
                    OBJ("PodDisruptionBudget", "s%d", "",
                        ", spec: {minAvailable: %d, selector: {matchLabels: {app: s%d}}}"),
                    service, plan->wanted[service], service);
    }
}

static void check_upgrade(const struct plan *plan, const struct run *run)
{
    struct text sql = { 0 };
    for (int service = 0; service < SERVICES; service++)
        text_format(&sql,
                    "SELECT 'budget', name FROM replicas WHERE name = 's%d' AND time_s >= 600 AND ready < %d "
                    "UNION ALL ",
                    service, plan->wanted[service]);
    text_format(&sql,
                "SELECT 'size', time_s FROM cost WHERE nodes NOT BETWEEN %d AND %d UNION ALL "
                "SELECT 'lowest', name FROM drain_workloads w WHERE lowest_ready <> "
                "(SELECT min(ready) FROM replicas WHERE name = w.name AND time_s >= 600) UNION ALL "
                "SELECT 'left', metric FROM summary WHERE metric IN ('upgrade.nodes_left', "
                "'pods.still_waiting') AND value > 0 UNION ALL "
                "SELECT 'old', name FROM nodes WHERE (name LIKE 'n%%') <> (removed_s NOT NULL) UNION ALL "
                "SELECT 'evictions', 0 WHERE (SELECT total(cause = 'drain') FROM evictions) <> %d + "
                "(SELECT count(*) FROM replacements WHERE step > 1)",
                plan->nodes - MAX(plan->unavailable, plan->surge == 0), plan->nodes + plan->surge,
                plan->pods);
    assert_no_rows(run, text_string(&sql));
    text_release(&sql);
}

static void try_upgrade(uint64_t seed, const struct plan *plan)
{
    static const char *const policies[] = { "default", "gang", "binpack" };
    struct text text = { 0 };
    struct error err;
    write_cluster(seed, plan, true, &text);
    struct trace *trace = trace_of(text_string(&text));
    assert_int_equal(what_if_apply(trace, WHAT_IF_UPGRADE, "p@600s", &err), 0);
    text_reset(&text);
    text_format(&text,
                POLICY("use: [%s], settings: {upgrade.surge: %d, upgrade.maxUnavailable: %d, "
                       "autoscaler.bootDelay: %ds}"),
                policies[seed % ARRAY_LEN(policies)], plan->surge, plan->unavailable, 1 + roll(seed, 3, 100));
    struct policy *policy = policy_of(text_string(&text), trace);
    struct run *fast =
        policy_run(policy, trace, &(struct replay_options){ .seed = seed, .until = NEVER }, &err);
    struct run *reference = policy_run(
        policy, trace, &(struct replay_options){ .seed = seed, .until = NEVER, .reference = true }, &err);
    assert_non_null(fast);
    assert_non_null(reference);
    assert_same_tables(fast, reference);
    check_upgrade(plan, fast);
    run_destroy(fast);
    run_destroy(reference);
    policy_destroy(policy);
    trace_destroy(trace);
    text_release(&text);
}

static void check_case(const struct plan *plan, const struct outage_case *outage)
{
    int room = 0;
    int lacking = 0;
    for (int node = 0; node < plan->nodes; node++)
        room += node % ZONES == outage->lost[1] - '0' ? 0 : plan->cpus[node];
    EACH (workload, outage->workloads)
        lacking += workload->desired - workload->ready_at_end;
    assert_int_equal(lacking, MAX(0, plan->pods - room));
    assert_int_equal(outage->answer, plan->pods <= room ? ANSWER_YES : ANSWER_NO);
}

static void try_outages(uint64_t seed, const struct plan *plan)
{
    struct text text = { 0 };
    struct survival survival;
    struct error err;
    write_cluster(seed, plan, false, &text);
    struct trace *trace = trace_of(text_string(&text));
    struct policy *policy = policy_of(POLICY("use: [default]"), trace);
    struct survival_request request = { trace, policy, "zone", NEVER, { .seed = seed, .until = NEVER }, 2 };
    assert_int_equal(survival_find(&request, &survival, &err), 0);
    assert_int_equal(survival.cases.len, ZONES);
    EACH (outage, survival.cases)
        check_case(plan, outage);
    survival_release(&survival);
    policy_destroy(policy);
    trace_destroy(trace);
    text_release(&text);
}

static void check_seed(uint64_t seed)
{
    struct plan plan = plan_for(seed);
    try_upgrade(seed, &plan);
    try_outages(seed, &plan);
}

int main(void)
{
    return run_seeds("upgrades and outages", USUAL_SEEDS, check_seed) != 0;
}
