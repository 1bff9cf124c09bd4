/* candidates.c - which nodes Karpenter may disrupt, in what order, and how many at once */
#include <stdio.h>

#include "policy/karpenter/karpenter.h"

/* After this long with no change, every weekly schedule has had its turn. */
#define LONGEST_WAIT_FOR_BUDGET (8 * (24 * HOUR))

static void set_timer(struct karpenter *karpenter, usec time, bool acts)
{
    karpenter->look_timer = MIN(karpenter->look_timer, time);
    karpenter->timer_acts |= acts && time != NEVER;
}

/* The annotation is "true", or how long after its start the pod is protected. */
usec pod_protected_until(const struct karpenter *karpenter, uint32_t pod)
{
    static const char key[] = "\"karpenter.sh/do-not-disrupt\":\"";
    const char *annotations =
        catalog_text(karpenter->run->catalog, engine_pod_annotations(karpenter->engine, pod));
    const char *found = strstr(annotations, key);
    struct brief value;
    struct error err;
    usec duration = 0;
    if (strstr(annotations, "\"karpenter.sh/do-not-evict\":\"true\""))
        return NEVER;
    if (!found)
        return 0;
    found += strlen(key);
    snprintf(value.text, sizeof value.text, "%.*s", (int)MIN(strcspn(found, "\""), sizeof value.text - 1),
             found);
    if (duration_parse(value.text, &duration, &err))
        return strcmp(value.text, "true") == 0 ? NEVER : 0;
    usec started = karpenter->run->pods.at[pod].started;
    return started == NEVER ? NEVER : started + duration;
}

usec settles_at(const struct karpenter *karpenter, uint32_t node)
{
    return time_after(karpenter->nodes.at[node].settles_from,
                      pool_of_node(karpenter, node)->spec->consolidate_after);
}

bool node_is_settling(const struct karpenter *karpenter, uint32_t node)
{
    usec settled = pool_of_node(karpenter, node) ? settles_at(karpenter, node) : 0;
    return settled != NEVER && settled > karpenter_now(karpenter);
}

/* A label that the node lacks proves nothing, as the input may not show it. */
static bool has_drifted(const struct karpenter *karpenter, uint32_t node, const struct node_pool *pool)
{
    const struct labels *labels = karpenter->cluster->nodes[node]->labels;
    EACH (requirement, pool->spec->requirements)
        if (labels_get(labels, requirement->key) != NONE &&
            !selector_matches(&(struct selector){ .at = requirement, .len = 1 }, labels))
            return !pool->is_inferred;
    return false;
}

static struct hindrance hindered(const char *reason, usec until)
{
    return (struct hindrance){ reason, NONE, until };
}

static struct hindrance hindrance_of_pods(const struct karpenter *karpenter, uint32_t node)
{
    struct hindrance first = hindered(NULL, NEVER);
    if (!residents_of_node(karpenter, node)->has_annotated &&
        !catalog_count(karpenter->run->catalog, KIND_PDB))
        return first;
    EACH (pod, karpenter->cluster->pods_on_node[node]) {
        if (karpenter->cluster->pods.at[*pod].terminating || *pod > first.pod)
            continue;
        usec until = pod_protected_until(karpenter, *pod);
        if (until > karpenter_now(karpenter))
            first = (struct hindrance){ "a pod on the node is annotated karpenter.sh/do-not-disrupt", *pod,
                                        until };
        else if (must_move(karpenter, *pod) && engine_pdb_would_refuse(karpenter->engine, *pod))
            first =
                (struct hindrance){ "a pod on the node is protected by a PodDisruptionBudget", *pod, NEVER };
    }
    return first;
}

static struct hindrance hindrance_to_consolidation(const struct karpenter *karpenter, uint32_t node,
                                                   const struct node_pool *pool,
                                                   enum disruption_method method)
{
    if (pool->spec->consolidate_after == NEVER)
        return hindered("its NodePool's consolidateAfter is Never", NEVER);
    if (karpenter->nodes.at[node].is_not_consolidated)
        return hindered("the node is annotated karpenter.sh/do-not-consolidate", NEVER);
    if (node_is_empty(karpenter, node) != (method == METHOD_EMPTINESS))
        return hindered("another method applies to the node", NEVER);
    if (method != METHOD_EMPTINESS && pool->spec->consolidation == WHEN_EMPTY)
        return hindered("the node has pods, and its NodePool's consolidationPolicy is WhenEmpty", NEVER);
    if (settles_at(karpenter, node) > karpenter_now(karpenter))
        return hindered("its pods changed more recently than its NodePool's consolidateAfter",
                        settles_at(karpenter, node));
    return hindered(NULL, NEVER);
}

struct hindrance candidate_hindrance(const struct karpenter *karpenter, uint32_t node,
                                     enum disruption_method method)
{
    const struct known_node *known = &karpenter->nodes.at[node];
    const struct node_pool *pool = pool_of_node(karpenter, node);
    if (!pool || pool->spec->is_static)
        return hindered("the node has no NodePool that consolidates", NEVER);
    if (known->stage != STAGE_READY || known->removal)
        return hindered("the node is booting, or is already being removed", NEVER);
    if (known->is_protected)
        return hindered("the node is annotated karpenter.sh/do-not-disrupt", NEVER);
    struct hindrance hindrance =
        method == METHOD_DRIFT
            ? hindered(has_drifted(karpenter, node, pool) ? NULL : "the node has not drifted", NEVER)
            : hindrance_to_consolidation(karpenter, node, pool, method);
    if (hindrance.reason)
        return hindrance;
    if (known->nominated_until > karpenter_now(karpenter))
        return hindered("Karpenter has planned other pods for the node", known->nominated_until);
    /* A grace period lets drift override what protects the pods. */
    return method == METHOD_DRIFT && known->termination_grace != NEVER ? hindrance
                                                                       : hindrance_of_pods(karpenter, node);
}

struct candidate {
    uint32_t node, position;
    double saving;
};

static int by_saving(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->saving != b->saving ? COMPARE(b->saving, a->saving) : COMPARE(a->position, b->position);
}

index_vec list_candidates(struct karpenter *karpenter, enum disruption_method method)
{
    VEC(struct candidate) candidates = { 0 };
    index_vec nodes = { 0 };
    EACH (node, karpenter->present) {
        const struct known_node *known = &karpenter->nodes.at[*node];
        if (known->pool == NONE)
            continue;
        struct hindrance hindrance = candidate_hindrance(karpenter, *node, method);
        set_timer(karpenter, hindrance.until, true);
        /* Once any node has settled, others' pods may move to it. */
        if (pool_of_node(karpenter, *node) && settles_at(karpenter, *node) > karpenter_now(karpenter))
            set_timer(karpenter, settles_at(karpenter, *node), true);
        if (!hindrance.reason)
            vec_push(candidates, (struct candidate){
                                     *node, (uint32_t)candidates.len,
                                     known->price / residents_of_node(karpenter, *node)->disruption_cost });
    }
    vec_sort(candidates, by_saving);
    EACH (candidate, candidates)
        vec_push(nodes, candidate->node);
    vec_release(candidates);
    return nodes;
}

/* Schedules are in UTC.  Whether a budget applies can change when a period begins, and when one ends. */
static bool budget_applies(struct karpenter *karpenter, const struct node_budget *budget, bool *ends)
{
    usec origin = karpenter->run->trace->origin;
    usec now = origin + karpenter_now(karpenter);
    if (!budget->duration)
        return true;
    usec begins = cron_next(&budget->schedule, now - budget->duration, now + 366 * (24 * HOUR));
    bool applies = begins <= now;
    set_timer(karpenter, time_after(applies ? budget->duration - origin : -origin, begins), false);
    *ends = applies;
    return applies;
}

/* The nodes that are already going, or are not ready, count against a budget. */
int32_t disruptions_allowed(struct karpenter *karpenter, const struct node_pool *pool,
                            enum disruption_method method)
{
    static const enum disruption_reason reasons[METHODS] = { DISRUPT_EMPTY, DISRUPT_DRIFTED,
                                                             DISRUPT_UNDERUTILIZED, DISRUPT_UNDERUTILIZED };
    const struct symbols *symbols = &karpenter->run->catalog->symbols;
    const sym not_ready[] = { symbols_find(symbols, NOT_READY_TAINT),
                              symbols_find(symbols, UNREACHABLE_TAINT) };
    int32_t nodes = 0;
    int32_t disrupted = 0;
    EACH (node, karpenter->present) {
        const struct known_node *known = &karpenter->nodes.at[*node];
        if (known->pool != pool->name || known->stage != STAGE_READY)
            continue;
        nodes++;
        disrupted += known->removal || node_has_taint(karpenter->cluster->nodes[*node], not_ready[0]) ||
                     node_has_taint(karpenter->cluster->nodes[*node], not_ready[1]);
    }
    int32_t allowed = INT32_MAX;
    EACH (budget, pool->spec->budgets) {
        bool ends = false;
        if (!(budget->reasons & BIT(reasons[method])) || !budget_applies(karpenter, budget, &ends))
            continue;
        int32_t own = int_or_percent_of(budget->nodes, nodes, true);
        allowed = MIN(allowed, own);
        karpenter->timer_acts |= ends && own <= disrupted &&
                                 karpenter_now(karpenter) - karpenter->last_change < LONGEST_WAIT_FOR_BUDGET;
    }
    return MAX(0, allowed - disrupted);
}

void keep_within_budgets(struct karpenter *karpenter, enum disruption_method method, index_vec *nodes)
{
    struct map left = { 0 }; /* by pool: 1 more than the disruptions that it still allows */
    size_t kept = 0;
    EACH (node, *nodes) {
        const struct node_pool *pool = pool_of_node(karpenter, *node);
        if (!map_get(&left, pool->name))
            map_set(&left, pool->name, (int64_t)disruptions_allowed(karpenter, pool, method) + 1);
        if (map_get(&left, pool->name) > 1) {
            map_add(&left, pool->name, -1);
            nodes->at[kept++] = *node;
        }
    }
    nodes->len = kept;
    map_release(&left);
}
