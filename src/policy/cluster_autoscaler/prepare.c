/* prepare.c - matching pools to a trace: which pool each node is in, and which nodes each pool can add */
#include "base/hash.h"
#include "base/text.h"
#include "policy/cluster_autoscaler/pools.h"
#include "whatif/node_edits.h"

enum { LEAST_INFERRED_MAX = 100 };

struct preparing {
    const struct component_reading *reading;
    struct trace *trace;
    struct catalog *catalog;
    struct pricing pricing;
    node_list nodes; /* the trace's */

    VEC(struct pool) pools;
    VEC(struct pool_plan) plans;
};

static pool_list pools_so_far(const struct preparing *preparing)
{
    return (pool_list){ preparing->pools.at, preparing->pools.len };
}

static node_list members_of(const struct preparing *preparing, size_t pool)
{
    node_list members = { 0 };
    EACH (node, preparing->nodes)
        if (pool_containing(preparing->catalog, pools_so_far(preparing), *node) == pool)
            vec_push(members, *node);
    return members;
}

static void infer_pools(struct preparing *preparing, const struct pool_plan *bounds)
{
    struct catalog *catalog = preparing->catalog;
    EACH (node, preparing->nodes) {
        if (node_is_control_plane(catalog, *node) ||
            pool_containing(catalog, pools_so_far(preparing), *node) != NONE)
            continue;
        struct pool pool = { .name = catalog_intern(catalog, inferred_pool(catalog, *node).text) };
        struct pool_plan plan = *bounds;
        vec_push(preparing->pools, pool);
        node_list members = members_of(preparing, preparing->pools.len - 1);
        if (!plan.scales)
            plan.max = MAX(plan.min, (int32_t)MIN(LARGEST_POOL, MAX(LEAST_INFERRED_MAX, 2 * members.len)));
        plan.scales = true;
        vec_push(preparing->plans, plan);
        vec_release(members);
        notes_count(&preparing->reading->policy->notes, NOTE_GUESS, catalog_text(catalog, pool.name),
                    "pools are inferred from the nodes' labels or sizes, and assumed to scale from %d to %d "
                    "nodes; list the real pools in a NodePools file",
                    plan.min, plan.max);
    }
}

static struct node_template make_node_template(struct preparing *preparing, size_t pool,
                                               const struct object *model)
{
    struct trace *trace = preparing->trace;
    struct decoder *decoder = preparing->reading->decoder;
    struct node_template node_template = { .pool = (uint32_t)pool, .model = model };
    task_list daemons = node_edits_daemons(trace, decoder, model);
    index_vec tasks = { 0 };
    EACH (daemon, daemons) {
        vec_push(tasks, (uint32_t)trace->demand.tasks.len);
        vec_push(trace->demand.tasks, *daemon);
    }
    arena_keep(&trace->catalog.arena, node_template.daemons, tasks);
    vec_release(daemons);
    return node_template;
}

static void add_node_templates(struct preparing *preparing, size_t pool, const node_list *members)
{
    struct pool_plan *plan = &preparing->plans.at[pool];

    VEC(struct node_template) node_templates = { 0 };
    struct map kinds = { 0 };
    if (plan->template)
        vec_push(node_templates, make_node_template(preparing, pool, plan->template));
    EACH (node, *members) {
        uint64_t kind = hash_mix(hash_text(node_type(preparing->catalog, *node).text),
                                 labels_get((*node)->labels, preparing->catalog->zone_key));
        if (!plan->template && map_add(&kinds, kind, 1) == 1)
            vec_push(node_templates, make_node_template(preparing, pool, *node));
    }
    arena_keep(&preparing->catalog->arena, plan->node_templates, node_templates);
    map_release(&kinds);
}

static void fit_pool(struct preparing *preparing, size_t pool)
{
    const struct pool_plan *plan = &preparing->plans.at[pool];
    const char *name = catalog_text(preparing->catalog, preparing->pools.at[pool].name);
    node_list members = members_of(preparing, pool);
    if (members.len == 0 && !plan->template && plan->scales)
        decode_fail(preparing->reading->decoder, name,
                    "the pool %s has no node in the input for new nodes to copy; check its labels, or give "
                    "it a template",
                    name);
    notes_add(&preparing->reading->policy->notes, NOTE_WARNING, members.len == 0 && !plan->scales, name,
              "pools match no node in the trace; check their labels");
    if (plan->max > 0)
        add_node_templates(preparing, pool, &members);
    vec_release(members);
}

static void assign_nodes(struct preparing *preparing, struct node_pools *pools)
{
    index_vec pool_of = { 0 };
    for (size_t node = 0; node < catalog_count(preparing->catalog, KIND_NODE); node++)
        vec_push(pool_of, NONE);
    EACH (node, preparing->nodes) {
        uint32_t pool = pool_containing(preparing->catalog, pools_so_far(preparing), *node);
        *vec_address(pool_of, (*node)->id) =
            pool != NONE && vec_address(preparing->plans, pool)->scales ? pool : NONE;
    }
    arena_keep(&preparing->catalog->arena, pools->pool_of, pool_of);
}

static void follow_steps(struct preparing *preparing, struct node_pools *pools)
{
    const struct demand *demand = &preparing->trace->demand;
    VEC(struct step) daemon_steps = { 0 };
    struct map joined = { 0 };
    EACH (step, demand->steps) {
        if ((step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE) &&
            demand->workloads.at[step->subject].kind == KIND_DAEMON_SET)
            vec_push(daemon_steps, *step);
        if (step->type != STEP_PUT || step->object->kind != KIND_NODE)
            continue;
        uint32_t pool = pools->pool_of.at[step->object->id];
        if (map_add(&joined, step->object->id, 1) == 1 && pool != NONE && !step->by_autoscaler)
            vec_address(preparing->plans, pool)->complete_at = step->time;
    }
    arena_keep(&preparing->catalog->arena, pools->daemon_steps, daemon_steps);
    map_release(&joined);
}

/* A node's versions do not track its annotations, so the annotations of its last write apply to the whole
 * run. */
static void find_protected(const struct preparing *preparing, struct node_pools *pools)
{
    bool *marked = ARENA_NEW(&preparing->catalog->arena, bool, pools->pool_of.len);
    EACH (write, preparing->trace->writes) {
        uint32_t node = write->kind == KIND_NODE && (write->flags & WRITE_WHOLE)
                            ? catalog_find(preparing->catalog, KIND_NODE, 0, write->name)
                            : NONE;
        const char *annotations = catalog_text(preparing->catalog, write->annotations);
        if (node != NONE)
            marked[node] =
                strstr(annotations, "cluster-autoscaler.kubernetes.io/scale-down-disabled\":\"true\"") ||
                strstr(annotations, "karpenter.sh/do-not-disrupt\":\"true\"");
    }
    pools->protected_nodes = marked;
}

void pools_prepare(const struct component_reading *reading, void *config, struct trace *trace)
{
    struct node_pools *pools = config;
    struct pricing *pricing = &reading->policy->pricing;
    struct preparing preparing = {
        .reading = reading, .trace = trace, .catalog = &trace->catalog, .nodes = node_edits_ever(trace)
    };
    for (size_t pool = 0; pool < pools->plans.len; pool++) {
        vec_push(preparing.pools, pricing->pools.at[pool]);
        vec_push(preparing.plans, pools->plans.at[pool]);
    }
    if (pools->infers)
        infer_pools(&preparing, &pools->inferred);
    preparing.pricing = (struct pricing){ pools_so_far(&preparing), { trace->prices, pricing->prices[1] } };
    if (pools->expander == EXPAND_PRICE && !pricing_has_prices(&preparing.pricing))
        decode_fail(reading->decoder, "",
                    "the price expander needs prices, and there are none; give some with --prices");
    for (size_t pool = 0; pool < preparing.plans.len; pool++)
        fit_pool(&preparing, pool);
    assign_nodes(&preparing, pools);
    follow_steps(&preparing, pools);
    find_protected(&preparing, pools);
    arena_keep(&trace->catalog.arena, pricing->pools, preparing.pools);
    arena_keep(&trace->catalog.arena, pools->plans, preparing.plans);
    vec_release(preparing.nodes);
}
