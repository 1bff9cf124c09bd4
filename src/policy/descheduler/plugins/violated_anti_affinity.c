/* violated_anti_affinity.c - evict pods whose required anti-affinity matches a pod in the same domain
 *
 * A pod that was evicted earlier in the pass is no longer counted.  So when two pods conflict with each
 * other, only one is evicted. */
#include "base/hash.h"
#include "policy/descheduler/pass.h"

static const struct field fields[] = { SCOPE_FIELDS, ARGS_END };

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct scope *scope = ARGS_NEW(reading, struct scope);
    *scope = args_scope(reading, value);
    return scope;
}

struct search {
    struct pass *pass;
    const struct scope *scope;
    /* By pod.  Under Koordinator or in a dry run, an evicted pod is not terminating yet. */
    struct map evicted;
    struct map counts; /* by domain */
};

/* NONE if the profile does not select the pod's node, or the node lacks the topology label. */
static sym domain_of(const struct pass *pass, const struct affinity_term *term, const struct pod_info *info)
{
    return pass_covers(pass, info->node)
               ? labels_get(pass->cluster->nodes[info->node]->labels, term->topology)
               : NONE;
}

/* Count, in each domain, the pods that the term forbids. */
static void count_forbidden(struct search *search, const struct shape *shape,
                            const struct affinity_term *term)
{
    struct pod_index *pod_index = &search->pass->pod_index;
    shape_ids matching = pod_index_shapes_matching(pod_index, &term->pods.labels);
    map_reset(&search->counts);
    EACH (id, matching) {
        const struct shape *other = pod_index->cluster->catalog->shapes.at[*id];
        if (!term_repels(term, shape, other) || !scope_has(search->scope, other))
            continue;
        EACH (member, pod_index->groups[BY_SHAPE][*id].members)
            if (!map_get(&search->evicted, (*member)->pod))
                map_add(&search->counts, domain_of(search->pass, term, *member), 1);
    }
}

static bool meets_another(const struct search *search, const struct affinity_term *term,
                          const struct pod_info *info)
{
    sym domain = domain_of(search->pass, term, info);
    return domain != NONE && map_get(&search->counts, domain) > term_repels(term, info->shape, info->shape);
}

static bool violates(struct search *search, const struct pod_info *info)
{
    EACH (term, info->shape->terms) {
        count_forbidden(search, info->shape, term);
        if (meets_another(search, term, info))
            return true;
    }
    return false;
}

static uint64_t latest_revision(struct pod_index *pod_index, const struct shape *shape,
                                const struct affinity_term *term)
{
    uint64_t revision = pod_index->groups[BY_SHAPE][shape->id].revision;
    shape_ids matching = pod_index_shapes_matching(pod_index, &term->pods.labels);
    EACH (id, matching)
        revision = MAX(revision, pod_index->groups[BY_SHAPE][*id].revision);
    return revision;
}

static void find_violators(struct search *search, const struct shape *shape, pod_info_list *violators)
{
    struct pass *pass = search->pass;
    EACH (term, shape->terms) {
        uint64_t subject = key_pair(shape->id, (uint32_t)(term - shape->terms.at));
        if (term->kind != TERM_FORBIDDEN ||
            pass_is_clean(pass, subject, latest_revision(&pass->pod_index, shape, term)))
            continue;
        size_t found = violators->len;
        count_forbidden(search, shape, term);
        EACH (member, pass->pod_index.groups[BY_SHAPE][shape->id].members)
            if (meets_another(search, term, *member))
                vec_push(*violators, *member);
        if (violators->len == found)
            pass_mark_clean(pass, subject);
    }
}

static void run_pass(struct pass *pass, const void *args)
{
    struct search search = { .pass = pass, .scope = args };
    pod_info_list violators = { 0 };
    EACH (group, pass->pod_index.live[BY_SHAPE])
        if (group_shape(*group)->terms.len && scope_has(search.scope, group_shape(*group)))
            find_violators(&search, group_shape(*group), &violators);
    pass_sort_by_node(pass, &violators, pods_by_importance);
    EACH (violator, violators) {
        bool repeated = violator > violators.at && violator[-1] == *violator;
        if (repeated || (search.evicted.count && !violates(&search, *violator)) ||
            !pass_may_evict(pass, *violator))
            continue;
        enum evict_result result = pass_evict(pass, *violator);
        if (result == TOTAL_LIMIT_REACHED)
            break;
        map_set(&search.evicted, (*violator)->pod, result == EVICTED);
    }
    vec_release(violators);
    map_release(&search.evicted);
    map_release(&search.counts);
}

const struct deschedule_plugin violated_anti_affinity_plugin = {
    .name = "RemovePodsViolatingInterPodAntiAffinity",
    .point = POINT_DESCHEDULE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no pod violates a required anti-affinity",
};
