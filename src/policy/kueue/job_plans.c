/* job_plans.c - which gangs Kueue manages, and which quotas and flavors each of their pod sets can use */
#include "base/bits.h"
#include "policy/component/policy.h"
#include "policy/kueue/setup.h"
#include "run/gated_fields.h"

struct planner {
    const struct kueue_setup *setup;
    const struct settings *settings;
    const struct demand *demand;
    struct catalog *catalog;
    struct map queue_by_name, namespace_labels;
};

static bool is_managed(const struct gang *gang)
{
    return gang->batch || gang->local_queue;
}

static bool group_covers(const struct resource_group *group, uint32_t resource)
{
    EACH (covered, group->resources)
        if (*covered == resource)
            return true;
    return false;
}

bool pod_set_asks_of(const struct pod_set *set, const struct resource_group *group)
{
    EACH (need, set->needs)
        if (group_covers(group, need->resource))
            return true;
    return false;
}

/* Whether the flavor's node labels satisfy the selector.  A requirement is ignored unless some flavor of the
 * group sets its label. */
static bool meets(const struct selector *selector, const struct resource_group *group,
                  const struct flavor *flavor)
{
    bool met = true;
    EACH (requirement, *selector) {
        bool is_flavor_label = false;
        EACH (sibling, group->flavors)
            is_flavor_label |= labels_get((*sibling)->labels, requirement->key) != NONE;
        met &= !is_flavor_label ||
               selector_matches(&(struct selector){ .at = requirement, .len = 1 }, flavor->labels);
    }
    return met;
}

static bool suits(const struct node_rules *rules, const struct resource_group *group,
                  const struct flavor *flavor)
{
    EACH (taint, flavor->taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE && !node_rules_tolerate(rules, taint) &&
            !node_rules_tolerate(flavor->rules, taint))
            return false;
    bool some_term_holds = rules->affinity.required.len == 0;
    EACH (term, rules->affinity.required)
        some_term_holds |= meets(&term->labels, group, flavor);
    return some_term_holds && meets(&rules->selector, group, flavor);
}

static bool is_excluded(const struct planner *planner, uint32_t resource)
{
    EACH (prefix, planner->setup->excluded_prefixes)
        if (starts_with(catalog_resource_name(planner->catalog, resource),
                        catalog_text(planner->catalog, *prefix)))
            return true;
    return false;
}

/* The resource `pods` counts only if the queue has a quota for it. */
static struct pod_set plan_set(const struct planner *planner, const struct cluster_queue *queue,
                               const struct shape *shape)
{
    struct pod_set set = { .shape = shape, .uncovered = NONE };
    VEC(struct amount) needs = { 0 };
    EACH (need, shape->spec->requests->needs) {
        bool covered = false;
        if (is_excluded(planner, need->resource))
            continue;
        EACH (group, queue->groups)
            covered |= group_covers(group, need->resource);
        if (covered)
            vec_push(needs, *need);
        else if (need->resource != RESOURCE_PODS && set.uncovered == NONE)
            set.uncovered = need->resource;
    }
    arena_keep(&planner->catalog->arena, set.needs, needs);
    uint64_t *flavors = ARENA_NEW(&planner->catalog->arena, uint64_t, queue->groups.len);
    for (size_t index = 0; index < queue->groups.len; index++) {
        const struct resource_group *group = &queue->groups.at[index];
        for (size_t flavor = 0; flavor < group->flavors.len; flavor++)
            flavors[index] |=
                suits(shape->spec->node_rules, group, group->flavors.at[flavor]) ? BIT(flavor) : 0;
    }
    set.flavors = flavors;
    return set;
}

static struct pod_set *plan_sets(const struct planner *planner, const struct gang *gang,
                                 struct job_plan *plan)
{
    struct pod_set *sets = ARENA_NEW(&planner->catalog->arena, struct pod_set, gang->parts.len);
    uint32_t *set_of = ARENA_NEW(&planner->catalog->arena, uint32_t, gang->parts.len);
    uint32_t count = 0;
    EACH (part, gang->parts) {
        const struct shape *shape = shape_in_release(planner->settings, part->shape);
        uint32_t index = 0;
        while (index < count && sets[index].shape->spec != shape->spec)
            index++;
        if (index == count)
            sets[count++] = plan_set(planner, &planner->setup->queues.at[plan->queue], shape);
        sets[index].count += part->count;
        sets[index].work = gang->batch ? sets[index].count : INT32_MAX;
        set_of[part - gang->parts.at] = index;
    }
    if (count == 1 && gang->workload != NONE) /* a Job's completions may exceed its parallelism */
        sets->work = MAX(sets->work, planner->demand->workloads.at[gang->workload].size);
    plan->sets.at = sets;
    plan->sets.len = count;
    plan->set_of = set_of;
    return sets;
}

/* Whether the queue's namespaceSelector matches the namespace.  It is matched against the namespace's last
 * labels in the trace, plus the name label that the API server adds. */
static bool admits(struct planner *planner, const struct cluster_queue *queue, sym namespace)
{
    if (queue->namespaces.len == 0)
        return true;
    sym labels =
        catalog_labels_with(planner->catalog, (sym)map_get(&planner->namespace_labels, namespace),
                            "kubernetes.io/metadata.name", catalog_text(planner->catalog, namespace));
    return selector_matches(&queue->namespaces, catalog_labels(planner->catalog, labels));
}

void plan_jobs(const struct component_reading *reading, struct kueue_setup *setup, const struct trace *trace,
               const sym *queue_of)
{
    const struct demand *demand = &trace->demand;
    struct planner planner = { setup, &reading->policy->settings, demand, reading->decoder->catalog, { 0 },
                               { 0 } };
    struct job_plan *plans = ARENA_NEW(&planner.catalog->arena, struct job_plan, demand->gangs.len);
    struct pod_set **sets = NEW(struct pod_set *, demand->gangs.len);
    for (size_t queue = 0; queue < setup->queues.len; queue++)
        map_set_index(&planner.queue_by_name, setup->queues.at[queue].name, queue);
    EACH (step, demand->steps)
        if (step->type == STEP_PUT && step->object->kind == KIND_NAMESPACE)
            map_set(&planner.namespace_labels, step->object->name, step->object->labels->text);
    for (size_t id = 0; id < demand->gangs.len; id++) {
        const struct gang *gang = &demand->gangs.at[id];
        plans[id].queue = is_managed(gang) ? map_index(&planner.queue_by_name, queue_of[id]) : NONE;
        if (plans[id].queue == NONE)
            continue;
        if (setup->skips_unlabelled && !gang->local_queue)
            notes_add(&reading->policy->notes, NOTE_WARNING, 1,
                      catalog_full_name(planner.catalog, gang->namespace, gang->name).text,
                      "jobs name no LocalQueue, but podsim queues them although manageJobsWithoutQueueName "
                      "is false; label them with kueue.x-k8s.io/queue-name");
        plans[id].namespace_excluded = !admits(&planner, &setup->queues.at[plans[id].queue], gang->namespace);
        sets[id] = plan_sets(&planner, gang, &plans[id]);
    }
    setup->plans = plans;
    list_pod_set_shapes(reading, setup, trace, sets);
    free(sets);
    map_release(&planner.queue_by_name);
    map_release(&planner.namespace_labels);
}
