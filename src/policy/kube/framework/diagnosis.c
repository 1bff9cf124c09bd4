/* diagnosis.c - every node's filter status for a pod, cached for similar pods
 *
 * In a backlog the same refusal is needed again and again.  If no filter looks at the pods of other nodes,
 * the refusal holds for every pod with the same requests and node rules.  Only the nodes that have changed
 * are then filtered again.  Otherwise it holds for the pod's shape, while what those filters see elsewhere
 * stays the same.
 *
 * In a full cluster, though, no node gets as far as those filters.  A pod with affinity or spread rules then
 * borrows the refusal of the pods that have none, so that a thousand Deployments need not keep one each. */
#include "base/hash.h"
#include "policy/kube/framework/framework_internal.h"

enum { BUDGET = 64 << 20, CHEAP_TOUCHES = 64 };

void diagnoses_init(struct framework *framework)
{
    slots_init(&framework->diagnosis_slots, BUDGET,
               sizeof(struct diagnosis) + 2 * framework->node_snapshot.capacity * sizeof(filter_status));
    framework->diagnoses = NEW(struct diagnosis, framework->diagnosis_slots.count);
    framework->uncached = (struct diagnosis){ 0 };
    framework->diagnosis = NULL;
}

static void release(struct diagnosis *diagnosis)
{
    free(diagnosis->refusal.statuses);
    free(diagnosis->preemption_cache.statuses);
}

void diagnoses_release(struct framework *framework)
{
    for (size_t slot = 0; slot < MIN(framework->diagnosis_slots.next, framework->diagnosis_slots.count);
         slot++)
        release(&framework->diagnoses[slot]);
    free(framework->diagnoses);
    release(&framework->uncached);
    slots_release(&framework->diagnosis_slots);
}

void rejections_count(struct rejections *rejections, filter_status marked, int delta)
{
    if (!marked)
        return;
    rejections->total += (uint32_t)delta;
    rejections->resolvable += marked & UNRESOLVABLE ? 0 : (uint32_t)delta;
    rejections->nodes[filter_status_plugin(marked)] += (uint32_t)delta;
    EACH_BIT (reason, filter_status_reasons(marked))
        rejections->by_reason[filter_status_plugin(marked)][reason] += (uint32_t)delta;
}

static bool is_cacheable(const struct framework *framework)
{
    const struct cycle *cycle = &framework->cycle;
    bool is_pod_specific = cycle->outside || cycle->pod->nominated != NONE || framework->has_opaque_filter ||
                           framework->filtered.len;
    return framework->mode != DECIDE_REFERENCE && (cycle->refusal || !is_pod_specific);
}

static uint64_t class_key(const struct framework *framework)
{
    const struct shape *shape = framework->cycle.shape;
    uint64_t key = cache_key(framework, (uint32_t)framework->cycle.pod->priority);
    if (framework->cycle.refusal) /* every node gets the same status, whatever the pod */
        return hash_mix(hash_mix(key, UINT64_MAX), framework->narrowed_by);
    if (framework->has_cluster_wide_filter)
        return hash_mix(hash_mix(key, NONE), shape->id);
    return hash_mix(key, key_pair(shape->spec->requests->id, shape->spec->node_rules->id));
}

static void clear(const struct framework *framework, struct diagnosis *diagnosis)
{
    filter_status *statuses = diagnosis->refusal.statuses
                                  ? diagnosis->refusal.statuses
                                  : NEW(filter_status, framework->node_snapshot.capacity);
    *diagnosis = (struct diagnosis){ .refusal.statuses = memset(
                                         statuses, 0, framework->node_snapshot.capacity * sizeof *statuses),
                                     .revision = UINT64_MAX,
                                     .preemption_cache.statuses = diagnosis->preemption_cache.statuses };
}

static filter_status filter_node(struct framework *framework, uint32_t node)
{
    const struct cycle *cycle = &framework->cycle;
    filter_status narrowed = (filter_status)framework->narrowed_by << STATUS_PLUGIN_SHIFT;
    if (!framework->cluster->nodes[node])
        return 0;
    if (cycle->refusal)
        return narrowed | UNRESOLVABLE;
    return cycle->outside && !index_vec_has(&cycle->named, node) ? narrowed | cycle->outside
                                                                 : cycle_filter(framework, node);
}

/* 0 if some filter cannot tell. */
static uint64_t context_digest(const struct framework *framework)
{
    uint64_t digest = 0;
    EACH (index, framework->filters) {
        const struct call *call = &framework->call[*index];
        if (call->plugin->dependence != DEPENDS_ON_ANYTHING)
            continue;
        if (!call->plugin->context_digest)
            return 0;
        digest = hash_mix(hash_mix(digest, *index), call->plugin->context_digest(call));
    }
    return digest;
}

static bool reads_other_nodes(const struct framework *framework)
{
    return framework->has_cluster_wide_filter && !framework->cycle.refusal;
}

static const struct refusal *bring_up_to_date(struct framework *framework, struct diagnosis *diagnosis)
{
    struct refusal *refusal = &diagnosis->refusal;
    framework->diagnosis = diagnosis;
    framework->borrows_diagnosis = false;
    refusal->pre_filter_reason = framework->cycle.refusal;
    if (diagnosis->revision == framework->cluster->revision)
        return refusal;
    diagnosis->revision = framework->cluster->revision;
    diagnosis->has_cause = diagnosis->preemption_cache.is_current = false;
    if (reads_other_nodes(framework)) {
        uint64_t context = context_digest(framework);
        if (!context || context != diagnosis->context)
            diagnosis->cursor = diagnosis->preemption_cache.cursor = 0;
        diagnosis->context = context;
    }
    cluster_touched_since(framework->cluster, &diagnosis->cursor, &framework->touched);
    EACH (node, framework->touched)
        PREFETCH(&refusal->statuses[*node]);
    EACH (node, framework->touched) {
        filter_status found = filter_node(framework, *node);
        if (found == refusal->statuses[*node])
            continue;
        rejections_count(&refusal->rejections, refusal->statuses[*node], -1);
        rejections_count(&refusal->rejections, found, 1);
        refusal->statuses[*node] = found;
    }
    EACH (filtered, framework->filtered) {
        refusal->statuses[filtered->node] = filtered->marked;
        rejections_count(&refusal->rejections, filtered->marked, 1);
    }
    refusal->rejectors = 0;
    for (size_t plugin = 0; plugin < framework->profile->plugin_count; plugin++)
        refusal->rejectors |= refusal->rejections.nodes[plugin] ? BIT(plugin) : 0;
    return refusal;
}

static const struct refusal *diagnose_own_class(struct framework *framework)
{
    if (!is_cacheable(framework)) {
        clear(framework, &framework->uncached);
        return bring_up_to_date(framework, &framework->uncached);
    }
    uint32_t slot = slots_find(&framework->diagnosis_slots, class_key(framework));
    if (slot == NONE) {
        slot = slots_claim(&framework->diagnosis_slots, class_key(framework));
        clear(framework, &framework->diagnoses[slot]);
    }
    return bring_up_to_date(framework, &framework->diagnoses[slot]);
}

static const struct refusal *diagnose_own_class_if_cheap(struct framework *framework)
{
    const struct cluster *cluster = framework->cluster;
    uint32_t slot =
        is_cacheable(framework) ? slots_find(&framework->diagnosis_slots, class_key(framework)) : NONE;
    if (slot == NONE)
        return NULL;
    struct diagnosis *diagnosis = &framework->diagnoses[slot];
    /* A scan cannot cache cluster-wide filters, so it costs more than an update of many nodes. */
    size_t most_touches =
        reads_other_nodes(framework) ? MAX(CHEAP_TOUCHES, cluster->node_count) : CHEAP_TOUCHES;
    if (cluster->touches - diagnosis->cursor > most_touches ||
        (reads_other_nodes(framework) && diagnosis->revision != cluster->revision &&
         (!diagnosis->context || diagnosis->context != context_digest(framework))))
        return NULL;
    const struct refusal *refusal = bring_up_to_date(framework, diagnosis);
    return refusal->rejections.total == cluster->node_count ? refusal : NULL;
}

/* How many filters run before the cluster-wide ones, if the pod may borrow a refusal; otherwise 0.  A
 * diagnosis also caches what preemption and volumes lead to, and those results are not for other pods. */
static size_t count_borrowable_filters(const struct framework *framework)
{
    if (!reads_other_nodes(framework) || !is_cacheable(framework) || framework->cycle.shape->spec->volumes ||
        (cycle_may_preempt(framework) &&
         cluster_has_lower(framework->cluster, framework->cycle.pod->priority)))
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < framework->filters.len; i++) {
        size_t index = framework->filters.at[i];
        if (framework->call[index].plugin->dependence == DEPENDS_ON_ANYTHING)
            continue;
        if (count++ != i || !(framework->own_plugins[framework->profile_index] & BIT(index)))
            return 0;
    }
    return count;
}

/* Diagnose the pod without its cluster-wide filters.  Return NULL unless every node is refused even so. */
static const struct refusal *borrow(struct framework *framework,
                                    const struct refusal *(*diagnose_class)(struct framework *))
{
    size_t all = framework->filters.len;
    size_t borrowable = count_borrowable_filters(framework);
    if (borrowable == 0)
        return NULL;
    framework->filters.len = borrowable;
    framework->has_cluster_wide_filter = false;
    const struct refusal *refusal = diagnose_class(framework);
    framework->filters.len = all;
    framework->has_cluster_wide_filter = true;
    if (!refusal || refusal->rejections.total < framework->cluster->node_count)
        return NULL;
    framework->borrows_diagnosis = true;
    return refusal;
}

const struct refusal *diagnose(struct framework *framework)
{
    const struct refusal *borrowed = borrow(framework, diagnose_own_class);
    return borrowed ? borrowed : diagnose_own_class(framework);
}

const struct refusal *diagnose_if_cheap(struct framework *framework)
{
    if (framework->diagnosis_slots.next == 0)
        return NULL;
    const struct refusal *borrowed = borrow(framework, diagnose_own_class_if_cheap);
    return borrowed ? borrowed : diagnose_own_class_if_cheap(framework);
}
