/* Seeded clusters under Karpenter: both paths agree, limits and budgets hold, and consolidation neither
 * raises the price nor strands a pod. */
#include "base/hash.h"
#include "tests/support/karpenter_scenario.h"
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

enum { APPS = 6, LIMITED_CPUS = 24 };

static int pick(uint64_t seed, uint64_t what, int count)
{
    return (int)(hash_mix(seed, what) % (uint64_t)count);
}

/* A type's name starts with its CPUs. */
static void write_types(uint64_t seed, struct text *out)
{
    text_format(out, "instance_type,capacity_type,zone,price,cpu,memory,pods\n");
    for (int type = 0; type < 16; type++) {
        int cpus = 2 << type % 4;
        for (int zone = 0; zone < 3; zone++)
            for (int spot = 0; spot < 2; spot++)
                text_format(
                    out, "%dcpu%d,%s,%c,%d,%d,%dGi,30\n", cpus, type, spot ? "spot" : "on-demand", 'a' + zone,
                    cpus * (spot ? 3 + pick(seed, (uint64_t)type * 3 + (uint64_t)zone, 4) : 10 + type / 4),
                    cpus, cpus * (2 + type / 4));
    }
}

static void write_pools(uint64_t seed, struct text *out)
{
    text_format(
        out,
        NODE_POOL("limited", "", ", weight: 9, limits: {cpu: %d}, disruption: {budgets: [{nodes: 1}]}")
            NODE_POOL("rest",
                      "requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]",
                      ", disruption: {consolidateAfter: %ds, budgets: [{nodes: 2}]}"),
        LIMITED_CPUS, 20 * pick(seed, 99, 3));
}

/* Deployments that grow and then shrink. */
static void write_apps(uint64_t seed, struct text *out)
{
    static const char *const keys[] = { "topology.kubernetes.io/zone", "kubernetes.io/hostname" };
    for (uint64_t i = 0; i < (uint64_t)APPS * 2; i++) {
        uint64_t app = i % APPS;
        text_format(
            out,
            "---\n{kind: Deployment, metadata: {name: a%d, annotations: {podsim/at: %ds}}, spec: {replicas: "
            "%d, "
            "selector: {matchLabels: {app: a%d}}, template: {metadata: {labels: {app: a%d}}, spec: {" CPU(
                "%dm"),
            (int)app, (i < APPS ? 0 : 300) + pick(seed, 100 + i, 100),
            i < APPS ? 5 + pick(seed, 200 + i, 8) : 1 + pick(seed, 200 + i, 3), (int)app, (int)app,
            250 * (1 + pick(seed, 300 + app, 12)));
        if (app % 3 == 1)
            text_format(out,
                        ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: %s, whenUnsatisfiable: "
                        "DoNotSchedule, "
                        "labelSelector: {matchLabels: {app: a%d}}}]",
                        keys[app / 3], (int)app);
        if (app == 2)
            text_format(out,
                        ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                        "[{topologyKey: %s, labelSelector: {matchLabels: {app: a2}}}]}}",
                        keys[1]);
        text_format(out, "}}}}\n");
    }
    text_format(out, "%s",
                OBJ("PodDisruptionBudget", "b", "",
                    ", spec: {maxUnavailable: 1, selector: {matchLabels: {app: a0}}}"));
}

/* A node's life, from its launch until Karpenter cordons it and until it is gone. */
struct life {
    const struct object *node;
    usec launched, cordoned, gone;
    double price;
    bool is_limited, is_replacement;
};
typedef VEC(struct life) lives;

static lives lives_of(const struct run *run)
{
    lives list = { 0 };
    EACH (launch, run->launches) {
        struct life life = { .launched = launch->time,
                             .cordoned = NEVER,
                             .is_replacement = starts_with(launch->why, "to replace") };
        EACH (lifetime, run->node_costs.lifetimes) {
            if (lifetime->node->id == launch->node) {
                life.node = lifetime->node;
                life.gone = lifetime->to;
                life.price = lifetime->per_hour;
            }
        }
        EACH (cordon, run->cordons)
            life.cordoned = cordon->node == launch->node ? cordon->time : life.cordoned;
        assert_non_null(life.node);
        life.is_limited = same(inferred_pool(run->catalog, life.node).text, "limited");
        vec_push(list, life);
    }
    return list;
}

static void check_life(const struct run *run, const lives *all, const struct life *life)
{
    long cpus = 0;
    int disrupted = 0;
    double replaced = 0;
    EACH (other, *all) {
        if (other->is_limited && other->launched <= life->launched && other->cordoned > life->launched)
            cpus += strtol(node_type(run->catalog, other->node).text, NULL, 10);
        disrupted += other->is_limited == life->is_limited && other->cordoned <= life->cordoned &&
                     other->gone > life->cordoned;
        replaced += other->cordoned == life->launched ? other->price : 0;
    }
    assert_in_range(cpus, 0, LIMITED_CPUS);
    if (life->cordoned != NEVER)
        assert_in_range(disrupted, 1, life->is_limited ? 1 : 2);
    if (life->is_replacement)
        assert_true(life->price < replaced);
}

static void check_consolidation(const struct run *run)
{
    lives all = lives_of(run);
    EACH (life, all)
        check_life(run, &all, life);
    vec_release(all);
    assert_true(run->node_removals.len > 0);
    assert_no_rows(run, "SELECT * FROM pods WHERE outcome = 'pending'");
    assert_no_rows(run, "SELECT * FROM evictions WHERE cause <> 'drain'");
    assert_no_rows(run, "SELECT * FROM notes WHERE text LIKE '%without end%'");
}

/* With `is_untidy`, the cluster has nodes and pods of every kind, and spot nodes are interrupted. */
static void check_cluster(uint64_t seed, bool is_untidy)
{
    struct text types = { 0 };
    struct text manifests = { 0 };
    struct text settings = { 0 };
    write_types(seed, &types);
    (is_untidy ? random_manifests : write_apps)(seed, &manifests);
    text_format(&manifests, "\n");
    write_pools(seed, &manifests);
    text_format(&settings,
                KARPENTER_POLICY SETTINGS(
                    "karpenter: {registrationDelay: 4s, readyDelay: 6s, spotInterruptionRate: %d, "
                    "spotToSpotConsolidation: %s}"),
                is_untidy ? 10 : 0, seed % 2 ? "true" : "false");
    struct trace *trace = trace_with_types(text_string(&manifests), text_string(&types));
    struct policy *policy = policy_of(text_string(&settings), trace);
    struct run *run = run_both_paths(policy, trace, seed, is_untidy ? 6 * MINUTE : NEVER);
    if (!is_untidy)
        check_consolidation(run);
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
    text_release(&types);
    text_release(&manifests);
    text_release(&settings);
}

static void check_waves(uint64_t seed)
{
    check_cluster(seed, false);
}

static void check_untidy(uint64_t seed)
{
    check_cluster(seed, true);
}

int main(void)
{
    return (run_seeds("karpenter", 8, check_waves) + run_seeds("karpenter, untidy", 6, check_untidy)) != 0;
}
