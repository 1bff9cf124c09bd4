#include "policy/kube/framework/room_refusals.h"

#include "model/devices/claims.h"
#include "policy/kube/framework/framework_internal.h"

enum { MOST_NODE_SETS = 64 };

struct spare {
    int64_t amount;
    uint32_t node;
};

/* How much of one resource is spare on each node of a set. */
struct spares {
    VEC(struct spare) sorted; /* least first */
    VEC(int64_t) by_node;
    uint64_t cursor; /* the cluster's `touches` at the last update */
    double total;
};

/* The nodes that one profile lets the pods with the same node rules use. */
struct node_set {
    index_vec nodes; /* in order of id */
    VEC(bool) has_node;
    VEC(struct spares) spares; /* by resource; each is filled when first needed */
};

struct pod_class {
    struct room_refusal refusal;
    uint64_t revision; /* the cluster's, when `refusal` was found */
    uint32_t set;
    int32_t preempts_below; /* the pods' priority; INT32_MIN if they may not preempt */
    bool has_lasting_cause;
    size_t first_need, need_count;
};

struct room_refusals {
    struct framework *framework;
    VEC(struct node_set) sets;
    VEC(struct pod_class) classes;
    VEC(struct amount) needs; /* those of the classes */
    struct map set_indices, class_indices;
    uint64_t sets_stamp; /* the lasting_cause_stamp that the sets hold for */
    uint64_t epoch;      /* counts the changes after which no earlier refusal is known to hold */
    uint64_t revision;   /* the cluster's, when `sets_stamp` was last checked */
    index_vec touched;
};

struct room_refusals *room_refusals_create(struct framework *framework)
{
    struct room_refusals *refusals = NEW(struct room_refusals, 1);
    refusals->framework = framework;
    return refusals;
}

static void drop_sets(struct room_refusals *refusals)
{
    EACH (set, refusals->sets) {
        EACH (spares, set->spares) {
            vec_release(spares->sorted);
            vec_release(spares->by_node);
        }
        vec_release(set->spares);
        vec_release(set->has_node);
        vec_release(set->nodes);
    }
    vec_release(refusals->sets);
    vec_release(refusals->classes);
    vec_release(refusals->needs);
    map_release(&refusals->set_indices);
    map_release(&refusals->class_indices);
}

void room_refusals_destroy(struct room_refusals *refusals)
{
    if (!refusals)
        return;
    drop_sets(refusals);
    vec_release(refusals->touched);
    free(refusals);
}

static bool has_anti_affinity(const struct shape *shape)
{
    for (size_t i = 0; shape && i < shape->terms.len; i++)
        if (shape->terms.at[i].kind == TERM_FORBIDDEN)
            return true;
    return false;
}

/* Whether the change may make a filter run that has so far skipped a pod without rules, claims or volumes. */
static bool may_add_filter(const struct cluster *cluster, const struct change *change)
{
    if (change_is_object(change))
        return change->object->kind == KIND_NAMESPACE || change->object->kind == KIND_DEVICE_CLASS;
    if (change->type == CHANGE_POD_BOUND)
        return has_anti_affinity(cluster_pod(cluster, change->id)->shape);
    return (change->type == CHANGE_POD_FOUND || change->type == CHANGE_POD_UPDATED ||
            change->type == CHANGE_RESERVED) &&
           has_anti_affinity(change->shape);
}

void room_refusals_observe(struct room_refusals *refusals, const struct change *change)
{
    refusals->epoch += may_add_filter(refusals->framework->cluster, change);
}

static inline void follow_nodes(struct room_refusals *refusals)
{
    if (refusals->revision == refusals->framework->cluster->revision)
        return;
    refusals->revision = refusals->framework->cluster->revision;
    uint64_t stamp = lasting_cause_stamp(refusals->framework);
    if (stamp != refusals->sets_stamp) {
        drop_sets(refusals);
        refusals->sets_stamp = stamp;
        refusals->epoch++;
    }
}

static int least_first(const void *left, const void *right)
{
    const struct spare *a = left;
    const struct spare *b = right;
    return a->amount != b->amount ? COMPARE(a->amount, b->amount) : COMPARE(a->node, b->node);
}

/* How many entries come before this one. */
static size_t position_of(const struct spares *spares, struct spare spare)
{
    size_t low = 0;
    size_t high = spares->sorted.len;
    if (high == 0 || spare.amount < spares->sorted.at[0].amount)
        return 0;
    if (spare.amount > spares->sorted.at[high - 1].amount)
        return high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (least_first(&spares->sorted.at[middle], &spare) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void fill_spares(const struct cluster *cluster, const struct node_set *set, uint32_t resource,
                        struct spares *spares)
{
    vec_extend(spares->by_node, set->has_node.len);
    EACH (node, set->nodes) {
        spares->by_node.at[*node] = cluster_spare(cluster, resource, *node);
        vec_push(spares->sorted, (struct spare){ spares->by_node.at[*node], *node });
    }
    vec_sort(spares->sorted, least_first);
    spares->cursor = cluster->touches;
}

static void update_spares(struct room_refusals *refusals, const struct node_set *set, uint32_t resource,
                          struct spares *spares)
{
    const struct cluster *cluster = refusals->framework->cluster;
    cluster_touched_since(cluster, &spares->cursor, &refusals->touched);
    EACH (node, refusals->touched) {
        struct spare now = { cluster_spare(cluster, resource, *node), *node };
        if (*node >= set->has_node.len || !set->has_node.at[*node] || spares->by_node.at[*node] == now.amount)
            continue;
        vec_remove(spares->sorted, position_of(spares, (struct spare){ spares->by_node.at[*node], *node }));
        vec_insert(spares->sorted, position_of(spares, now), now);
        spares->by_node.at[*node] = now.amount;
    }
}

/* The total is added up as cause.c does it, so that both round alike. */
static const struct spares *spares_of(struct room_refusals *refusals, struct node_set *set, uint32_t resource)
{
    const struct cluster *cluster = refusals->framework->cluster;
    vec_extend(set->spares, (size_t)resource + 1);
    struct spares *spares = &set->spares.at[resource];
    if (spares->sorted.len == 0)
        fill_spares(cluster, set, resource, spares);
    else if (spares->cursor != cluster->touches)
        update_spares(refusals, set, resource, spares);
    else
        return spares;
    bool is_whole_cluster = set->nodes.len == cluster->node_count;
    spares->total = is_whole_cluster ? cluster->capacity[resource] - cluster->usage[resource] : 0;
    for (size_t i = 0; i < set->nodes.len && !is_whole_cluster; i++)
        spares->total += (double)spares->by_node.at[set->nodes.at[i]];
    return spares;
}

static bool has_room(const struct cluster *cluster, amounts needs, uint32_t node)
{
    EACH (need, needs)
        if (need->value > cluster_spare(cluster, need->resource, node))
            return false;
    return true;
}

static uint32_t count_lacking(const struct spares *spares, int64_t need)
{
    return (uint32_t)position_of(spares, (struct spare){ need, 0 });
}

/* Only the nodes that have enough of the scarcest resource could have room. */
static struct room_refusal foresee(struct room_refusals *refusals, const struct pod_class *class)
{
    const struct cluster *cluster = refusals->framework->cluster;
    if (cluster->nominee_count || cluster_has_lower(cluster, class->preempts_below))
        return (struct room_refusal){ 0 };
    struct node_set *set = &refusals->sets.at[class->set];
    amounts needs = { refusals->needs.at + class->first_need, class->need_count };
    double totals[MOST_REASONS];
    uint32_t lacking[MOST_REASONS] = { 0 };
    uint64_t digest = hash_mix(0, refusals->epoch);
    size_t scarcest = 0;
    for (size_t i = 0; i < needs.len; i++) {
        const struct spares *spares = spares_of(refusals, set, needs.at[i].resource);
        totals[i] = spares->total;
        lacking[i] = count_lacking(spares, needs.at[i].value);
        digest = hash_mix(digest, lacking[i]);
        scarcest = lacking[i] > lacking[scarcest] ? i : scarcest;
    }
    for (size_t i = lacking[scarcest]; i < set->nodes.len; i++)
        if (has_room(cluster, needs, set->spares.at[needs.at[scarcest].resource].sorted.at[i].node))
            return (struct room_refusal){ 0 };
    return (struct room_refusal){ digest, class->has_lasting_cause
                                              ? because(CAUSES)
                                              : cause_of_lack(cluster->catalog, needs, totals, lacking) };
}

/* A class that was dropped with its set may have a successor of the same number, but that has another epoch.
 */
const struct room_refusal *room_refusals_foresee(struct room_refusals *refusals, uint32_t class)
{
    static const struct room_refusal unknown = { 0 };
    follow_nodes(refusals);
    if (class >= refusals->classes.len)
        return &unknown;
    struct pod_class *found = &refusals->classes.at[class];
    if (found->revision != refusals->revision) {
        found->revision = refusals->revision;
        found->refusal = foresee(refusals, found);
    }
    return &found->refusal;
}

/* The index of NodeResourcesFit, if it compared plain amounts and only node rules ran before it; or NONE. */
static uint32_t room_filter_of(const struct framework *framework)
{
    const struct cycle *cycle = &framework->cycle;
    const struct pod_spec *spec = cycle->shape->spec;
    if (cycle->refusal || cycle->outside || framework->filters.len == 0 || spec->volumes ||
        spec->requests->gpu_milli || pod_needs_devices(cycle->cluster, cycle->shape))
        return NONE;
    for (size_t i = 0; i + 1 < framework->filters.len; i++)
        if (!is_node_rule(framework->call[framework->filters.at[i]].plugin))
            return NONE;
    const struct call *last = &framework->call[vec_last(framework->filters)];
    if (last->plugin != &resources_fit_plugin)
        return NONE;
    EACH (need, spec->requests->needs)
        if (!resources_fit_always_checks(last->args, cycle->cluster, need->resource))
            return NONE;
    return vec_last(framework->filters);
}

/* A set is left empty for a profile with an extender or a loaded plugin, which must see every cycle. */
static uint32_t node_set_of(struct room_refusals *refusals, uint32_t room_filter)
{
    const struct framework *framework = refusals->framework;
    uint64_t key = key_pair(framework->profile_index, framework->cycle.shape->spec->node_rules->id);
    uint32_t index = map_index(&refusals->set_indices, key);
    if (index != NONE || refusals->sets.len == MOST_NODE_SETS)
        return index;
    const filter_status *statuses = framework->diagnosis->refusal.statuses;
    struct node_set set = { 0 };
    if (profile_is_builtin(framework->profile))
        vec_extend(set.has_node, framework->cluster->node_slots);
    for (uint32_t node = 0; node < set.has_node.len; node++) {
        set.has_node.at[node] = statuses[node] && filter_status_plugin(statuses[node]) == room_filter;
        if (set.has_node.at[node])
            vec_push(set.nodes, node);
    }
    vec_push(refusals->sets, set);
    map_set_index(&refusals->set_indices, key, refusals->sets.len - 1);
    return (uint32_t)refusals->sets.len - 1;
}

static int64_t rounded_need(const struct spares *spares, int64_t need)
{
    int64_t rounded = 1;
    while (rounded < need && rounded <= INT64_MAX / 2)
        rounded *= 2;
    return rounded < need || count_lacking(spares, rounded) ? need : rounded;
}

uint32_t room_refusals_classify(struct room_refusals *refusals, const struct preemption *preemption)
{
    const struct framework *framework = refusals->framework;
    bool may_preempt = preemption->result != PREEMPTION_OFF && preemption->result != PREEMPTION_FORBIDDEN;
    int32_t preempts_below = may_preempt ? framework->cycle.pod->priority : INT32_MIN;
    uint32_t room_filter = room_filter_of(framework);
    if (room_filter == NONE || framework->cluster->nominee_count ||
        cluster_has_lower(framework->cluster, preempts_below))
        return NONE;
    follow_nodes(refusals);
    amounts needs = framework->cycle.shape->spec->requests->needs;
    struct pod_class class = { .set = node_set_of(refusals, room_filter),
                               .preempts_below = preempts_below,
                               .has_lasting_cause = framework->diagnosis->lasting_cause.cause != CAUSES,
                               .first_need = refusals->needs.len,
                               .need_count = needs.len,
                               .revision = UINT64_MAX };
    if (class.set == NONE || refusals->sets.at[class.set].nodes.len == 0)
        return NONE;
    uint64_t key = hash_mix(key_pair(class.set, (uint32_t)preempts_below), class.has_lasting_cause);
    EACH (need, needs) {
        int64_t value =
            rounded_need(spares_of(refusals, &refusals->sets.at[class.set], need->resource), need->value);
        vec_push(refusals->needs, (struct amount){ need->resource, value });
        key = hash_mix(hash_mix(key, need->resource), (uint64_t)value);
    }
    if (map_index(&refusals->class_indices, key) != NONE) {
        refusals->needs.len = class.first_need;
    } else {
        map_set_index(&refusals->class_indices, key, refusals->classes.len);
        vec_push(refusals->classes, class);
    }
    return map_index(&refusals->class_indices, key);
}
