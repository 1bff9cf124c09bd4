/* prepare.c - matching pools to a trace: which pool each node is in, and which nodes each pool can add */
#include <ctype.h>

#include "base/hash.h"
#include "base/text.h"
#include "policy/cluster_autoscaler/reading.h"
#include "whatif/node_edits.h"
#include "whatif/node_pins.h"

enum { LEAST_INFERRED_MAX = 100 };

struct preparing {
    const struct component_reading *reading;
    struct trace *trace;
    struct catalog *catalog;
    struct pricing pricing;
    node_list nodes;  /* the trace's */
    sym *annotations; /* by node */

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

/* Whether `word` is in `text`, with no letter or digit next to it. */
static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

/* A cloud builds a group's name around the pool's, as in eks-workers-1a2b.  The longest such name wins. */
static uint32_t pool_of_group(const struct preparing *preparing, sym group)
{
    uint32_t best = NONE;
    size_t longest = 0;
    for (uint32_t pool = 0; pool < preparing->pools.len; pool++) {
        const char *name = catalog_text(preparing->catalog, preparing->pools.at[pool].name);
        if (strlen(name) > longest && has_word(catalog_text(preparing->catalog, group), name)) {
            best = pool;
            longest = strlen(name);
        }
    }
    return best;
}

/* Give the pools from `first` on the limits of their --nodes flags.  Return whether no other pool scales. */
static bool apply_group_limits(struct preparing *preparing, const struct autoscaler_flags *flags,
                               size_t first)
{
    bool is_complete = flags->limits.len && !flags->discovers_groups;
    EACH (limits, flags->limits) {
        uint32_t pool = pool_of_group(preparing, limits->name);
        is_complete &= pool != NONE;
        notes_add(
            &preparing->reading->policy->notes, NOTE_WARNING, pool == NONE,
            catalog_text(preparing->catalog, limits->name),
            "node groups in Cluster Autoscaler's --nodes flags match no pool by name, so podsim ignores "
            "their limits; list them in a NodePools file");
        if (pool == NONE || pool < first)
            continue;
        struct pool_plan *plan = &preparing->plans.at[pool];
        plan->scales = true;
        plan->min = MIN(LARGEST_POOL, plan->min + limits->min);
        plan->max = MIN(LARGEST_POOL, plan->max + limits->max);
    }
    return is_complete;
}

static void guess_limits(struct preparing *preparing, size_t pool, const struct pool_plan *bounds,
                         size_t members)
{
    struct pool_plan *plan = &preparing->plans.at[pool];
    *plan = *bounds;
    if (!plan->scales)
        plan->max = MAX(plan->min, (int32_t)MIN(LARGEST_POOL, MAX(LEAST_INFERRED_MAX, 2 * members)));
    plan->scales = true;
    notes_count(&preparing->reading->policy->notes, NOTE_GUESS,
                catalog_text(preparing->catalog, preparing->pools.at[pool].name),
                "pools are inferred from the nodes' labels or sizes, and assumed to scale from %d to %d "
                "nodes; list the real pools in a NodePools file",
                plan->min, plan->max);
}

/* The label of the nodes that another autoscaler of the policy scales, or NONE. */
static sym label_of_other_autoscaler(const struct preparing *preparing)
{
    for (size_t type = 0; component_types[type]; type++)
        if (preparing->reading->policy->components[type] &&
            strcasestr(component_types[type]->name, "karpenter"))
            return catalog_intern(preparing->catalog, "karpenter.sh/nodepool");
    return NONE;
}

/* A max in `inferredPools` overrides the limits that the flags or the nodes state. */
static void infer_pools(struct preparing *preparing, const struct node_pools *pools)
{
    struct catalog *catalog = preparing->catalog;
    const struct pool_plan *bounds = &pools->inferred;
    size_t first = preparing->pools.len;
    sym taken = label_of_other_autoscaler(preparing);
    EACH (node, preparing->nodes) {
        if (node_is_control_plane(catalog, *node) || labels_get((*node)->labels, taken) != NONE ||
            pool_containing(catalog, pools_so_far(preparing), *node) != NONE)
            continue;
        vec_push(preparing->pools,
                 (struct pool){ .name = catalog_intern(catalog, inferred_pool(catalog, *node).text) });
        vec_push(preparing->plans, (struct pool_plan){ .boot_delay = bounds->boot_delay });
    }
    if (!bounds->scales && apply_group_limits(preparing, &pools->flags, first))
        return;
    for (size_t pool = first; pool < preparing->plans.len; pool++) {
        struct pool_plan *plan = &preparing->plans.at[pool];
        node_list members = members_of(preparing, pool);
        if (!bounds->scales && !plan->scales && members.len)
            read_group_limits(preparing->reading->decoder, preparing->annotations[members.at[0]->id], plan);
        if (!plan->scales)
            guess_limits(preparing, pool, bounds, members.len);
        vec_release(members);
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
    EACH (request, preparing->trace->demand.drain_requests)
        EACH (drained, request->nodes)
            if (drained->replacement)
                *vec_address(pool_of, drained->replacement->id) = *vec_address(pool_of, drained->node);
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

static void find_protected(const struct preparing *preparing, struct node_pools *pools)
{
    bool *marked = ARENA_NEW(&preparing->catalog->arena, bool, pools->pool_of.len);
    EACH (node, preparing->nodes) {
        const char *annotations = catalog_text(preparing->catalog, preparing->annotations[(*node)->id]);
        marked[(*node)->id] =
            strstr(annotations, "cluster-autoscaler.kubernetes.io/scale-down-disabled\":\"true\"") ||
            strstr(annotations, "karpenter.sh/do-not-disrupt\":\"true\"");
    }
    pools->protected_nodes = marked;
}

static bool uses_expander(const struct node_pools *pools, enum expander expander)
{
    EACH (each, pools->expanders)
        if (*each == expander)
            return true;
    return false;
}

/* `listed` is the number of pools that the policy lists. */
static void prepare_expanders(struct preparing *preparing, struct node_pools *pools, size_t listed)
{
    bool is_from_flags = pools->expanders.len == 0;
    if (is_from_flags)
        pools->expanders = pools->flags.expanders;
    if (pools->expanders.len == 0)
        pools->expanders = (struct expanders){ { EXPAND_LEAST_WASTE }, 1 };
    if (uses_expander(pools, EXPAND_PRICE) && !pricing_has_prices(&preparing->pricing))
        decode_fail(preparing->reading->decoder, "",
                    "the price expander needs prices, and there are none; give some with --prices");
    if (!uses_expander(pools, EXPAND_PRIORITY))
        return;
    notes_add(
        &preparing->reading->policy->notes, NOTE_GUESS, is_from_flags && !pools->priority_rules.len, "",
        "priority expanders have no priorities, so podsim prefers only the pools that the policy lists, in "
        "their order; add the ConfigMap cluster-autoscaler-priority-expander to -p");
    for (size_t pool = 0; pool < preparing->plans.len; pool++)
        preparing->plans.at[pool].priority =
            pools->priority_rules.len
                ? priority_of_pool(preparing->catalog, pools, preparing->pools.at[pool].name)
                : -(int32_t)(is_from_flags ? MIN(pool, listed) : pool);
}

void pools_prepare(const struct component_reading *reading, void *config, struct trace *trace)
{
    struct node_pools *pools = config;
    struct pricing *pricing = &reading->policy->pricing;
    struct preparing preparing = { .reading = reading,
                                   .trace = trace,
                                   .catalog = &trace->catalog,
                                   .nodes = node_edits_ever(trace),
                                   .annotations = last_node_annotations(trace) };
    size_t listed = pools->plans.len;
    if (pools->flags.given && !pools->infers && listed == 0) {
        pools->infers = true;
        pools->inferred.boot_delay = NEVER;
    }
    bool scales = pools->infers;
    EACH (plan, pools->plans)
        scales |= plan->scales;
    if (scales && !pools->flags.given)
        read_flags_of_trace(reading, pools, trace);
    if (pools->infers && !pools->inferred.scales)
        read_node_groups_of_trace(reading, pools, trace);
    if (scales)
        measure_boot_times(trace, &reading->policy->settings);
    for (size_t pool = 0; pool < pools->plans.len; pool++) {
        vec_push(preparing.pools, pricing->pools.at[pool]);
        vec_push(preparing.plans, pools->plans.at[pool]);
    }
    if (pools->infers)
        infer_pools(&preparing, pools);
    preparing.pricing = (struct pricing){ pools_so_far(&preparing), { trace->prices, pricing->prices[1] } };
    prepare_expanders(&preparing, pools, listed);
    for (size_t pool = 0; pool < preparing.plans.len; pool++)
        fit_pool(&preparing, pool);
    assign_nodes(&preparing, pools);
    follow_steps(&preparing, pools);
    find_protected(&preparing, pools);
    arena_keep(&trace->catalog.arena, pricing->pools, preparing.pools);
    arena_keep(&trace->catalog.arena, pools->plans, preparing.plans);
    vec_release(preparing.nodes);
    free(preparing.annotations);
}
