/* No eviction breaks a budget, and no namespace passes its quota, on seeded random clusters whose pods start
 * and stop slowly and whose nodes are drained or fall silent.  PODSIM_SEEDS=N tries more. */
#include <stdio.h>

#include "base/hash.h"
#include "tests/support/properties.h"

enum { USUAL_SEEDS = 40, NODES = 8, SERVICES = 4, JOBS = 8, NAMESPACES = 2 };

struct dice {
    uint64_t seed, throws;
};

static int roll(struct dice *dice, int sides)
{
    return (int)(hash_mix(dice->seed, ++dice->throws) % (uint64_t)sides);
}

/* The checks work these out again from the seed. */
static int replicas_of(uint64_t seed, int service)
{
    return 2 + (int)(hash_mix(~seed, (uint64_t)service) % 4);
}

static int healthy_wanted(uint64_t seed, int service)
{
    return replicas_of(seed, service) - 1 - service % 2;
}

static int cpu_quota(uint64_t seed, int namespace)
{
    return 9 + (int)(hash_mix(seed, (uint64_t) namespace + 100) % 8);
}

static void write_node(int node, const char *annotations, const char *taints, struct text *out)
{
    text_format(out,
                "---\n{kind: Node, metadata: {name: n%d, annotations: {%s}}, spec: {taints: [%s]}, "
                "status: {allocatable: {cpu: 8, pods: 110}}}\n",
                node, annotations, taints);
}

static void write_nodes(struct dice *dice, struct text *out)
{
    struct brief when;
    for (int node = 0; node < NODES; node++) {
        snprintf(when.text, sizeof when.text, "podsim/drain: %ds", 40 + roll(dice, 200));
        write_node(node, node < NODES / 2 ? when.text : "", "", out);
    }
    for (int step = 0, time = 0, steps = roll(dice, 3); step < steps; step++) {
        snprintf(when.text, sizeof when.text, "podsim/at: %ds", time += 30 + roll(dice, 400));
        write_node(NODES - 1, when.text,
                   step ? "" : "{key: node.kubernetes.io/unreachable, effect: NoExecute}", out);
    }
}

static void write_template(struct dice *dice, const char *app, int seconds, struct text *out)
{
    text_format(out, "template: {metadata: {labels: {app: %s}, annotations: {", app);
    text_format(out, "podsim/start-delay: %ds, ", roll(dice, 4));
    text_format(out, "podsim/ready-delay: %ds, ", roll(dice, 25));
    text_format(out, "podsim/stop-delay: %ds", roll(dice, 12));
    if (seconds)
        text_format(out, ", podsim/duration: %ds", seconds);
    text_format(out, "}}, spec: {containers: [{name: c, resources: {requests: {cpu: %d}}}]}}",
                seconds ? 1 + roll(dice, 3) : 1);
}

static void write_service(struct dice *dice, int service, struct text *out)
{
    struct brief app;
    int replicas = replicas_of(dice->seed, service);
    int wanted = healthy_wanted(dice->seed, service);
    bool limits_unavailable = roll(dice, 2);
    snprintf(app.text, sizeof app.text, "s%d", service);
    text_format(out,
                "---\n{kind: %s, metadata: {name: %s, namespace: t%d}, spec: {replicas: %d, selector: "
                "{matchLabels: {app: %s}}, ",
                roll(dice, 3) ? "Deployment" : "StatefulSet", app.text, service % NAMESPACES, replicas,
                app.text);
    write_template(dice, app.text, 0, out);
    text_format(
        out,
        "}}\n---\n{kind: PodDisruptionBudget, metadata: {name: %s, namespace: t%d}, spec: {selector: "
        "{matchLabels: {app: %s}}, "
        "%s: %d, unhealthyPodEvictionPolicy: %s}}\n",
        app.text, service % NAMESPACES, app.text, limits_unavailable ? "maxUnavailable" : "minAvailable",
        limits_unavailable ? replicas - wanted : wanted, roll(dice, 2) ? "AlwaysAllow" : "IfHealthyBudget");
}

static void write_job(struct dice *dice, int job, struct text *out)
{
    int pods = 1 + roll(dice, 6);
    text_format(out,
                "---\n{kind: Job, metadata: {name: j%d, namespace: t%d, annotations: {podsim/at: %ds}}, "
                "spec: {parallelism: %d, completions: %d, ",
                job, job % NAMESPACES, roll(dice, 100), pods, pods);
    write_template(dice, "job", 5 + roll(dice, 60), out);
    text_format(out, "}}\n");
}

static bool is_ready_at(const struct run *run, const struct run_pod *pod, usec time)
{
    bool ready = pod->ready <= time;
    EACH (change, run->readiness_changes)
        if (&run->pods.at[change->pod] == pod && change->time <= time)
            ready = change->ready;
    return ready;
}

static void check_budgets(const struct run *run)
{
    size_t checked = 0;
    EACH (victim, run->pods) {
        const struct workload *owner = &run->trace->demand.workloads.at[victim->workload];
        if (victim->removal != REMOVAL_DRAIN || owner->batch || !is_ready_at(run, victim, victim->stopping))
            continue;
        int left = 0;
        EACH (pod, run->pods)
            left += pod->workload == victim->workload && pod->stopping > victim->stopping &&
                    is_ready_at(run, pod, victim->stopping);
        assert_true(left >= healthy_wanted(run->seed, catalog_text(run->catalog, owner->name)[1] - '0'));
        checked++;
    }
    assert_true(checked > 0);
}

static void check_quotas(const struct run *run)
{
    EACH (created, run->pods) {
        int64_t used = 0;
        EACH (pod, run->pods) {
            usec released = MIN(pod->ended, pod->stopping == NEVER ? NEVER : pod->stopping + DEFAULT_GRACE);
            if (pod->namespace == created->namespace && pod <= created && released > created->created)
                used += amount_of(pod->shape->spec->requests->needs, RESOURCE_CPU);
        }
        assert_true(used <=
                    (int64_t)1000 *
                        cpu_quota(run->seed, catalog_text(run->catalog, created->namespace)[1] - '0'));
    }
    assert_no_rows(run, "SELECT 1 WHERE abs((SELECT total(seconds) FROM cause_totals) - (SELECT value FROM "
                        "summary WHERE metric = "
                        "'wait.mean') * (SELECT sum(value) FROM summary WHERE metric IN ('pods', "
                        "'pods.never_created'))) > 1e-3");
    assert_no_rows(run,
                   "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM cause_totals WHERE cause = 'resource quota')");
    assert_no_rows(run, "SELECT name FROM replicas WHERE ready < 0 OR ready > desired");
}

static void check_run(const struct run *run)
{
    check_budgets(run);
    check_quotas(run);
}

static void check_seed(uint64_t seed)
{
    static const char *const policies[] = { POLICY("use: [default]"), POLICY("use: [gang]"),
                                            POLICY("use: [binpack]"), POLICY("use: [backfill]") };
    struct dice dice = { seed, 0 };
    struct text manifests = { 0 };
    write_nodes(&dice, &manifests);
    for (int namespace = 0; namespace < NAMESPACES; namespace ++)
        text_format(
            &manifests,
            "---\n{kind: ResourceQuota, metadata: {name: q, namespace: t%d}, spec: {hard: {cpu: %d}}}\n",
            namespace, cpu_quota(seed, namespace));
    for (int service = 0; service < SERVICES; service++)
        write_service(&dice, service, &manifests);
    for (int job = 0; job < JOBS; job++)
        write_job(&dice, job, &manifests);
    check_both_paths(text_string(&manifests), policies[seed % ARRAY_LEN(policies)], seed, check_run);
    text_release(&manifests);
}

int main(void)
{
    return run_seeds("budgets and quotas", USUAL_SEEDS, check_seed) != 0;
}
