/* job_plans.c - which gangs Kueue manages, and which quotas and flavors each of their pod sets can use */
#include "base/bits.h"
#include "base/hash.h"
#include "policy/component/policy.h"
#include "policy/kueue/setup.h"
#include "policy/queues/batch_systems.h"
#include "run/gated_fields.h"

struct planner {
    const struct component_reading *reading;
    const struct kueue_setup *setup;
    const struct demand *demand;
    struct catalog *catalog;
    bool is_of_real_kueue;   /* the input is a snapshot of a cluster that runs Kueue */
    bool is_of_real_cluster; /* the input is a snapshot or a log, and not a scenario */
    struct map queue_by_name, local_queue_by_name;
    struct map namespace_labels, all_labels; /* by namespace: as stated, and with the name label */
};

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

/* Whether the flavor's node labels satisfy the selector.  A requirement is ignored unless the flavor sets its
 * label. */
static bool meets(const struct selector *selector, const struct flavor *flavor)
{
    bool met = true;
    EACH (requirement, *selector)
        met &= labels_get(flavor->labels, requirement->key) == NONE ||
               selector_matches(&(struct selector){ .at = requirement, .len = 1 }, flavor->labels);
    return met;
}

static bool offers_topology(const struct flavor *flavor, struct topology_request request)
{
    if (request.mode == TOPOLOGY_NONE || flavor->levels.len == 0)
        return request.mode == TOPOLOGY_NONE ? flavor->levels.len == 0 : flavor->has_unknown_topology;
    bool has_level = request.mode == TOPOLOGY_UNCONSTRAINED;
    EACH (level, flavor->levels)
        has_level |= *level == request.level;
    return has_level;
}

static bool suits(const struct node_rules *rules, const struct flavor *flavor)
{
    EACH (taint, flavor->taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE && !node_rules_tolerate(rules, taint) &&
            !node_rules_tolerate(flavor->rules, taint))
            return false;
    bool some_term_holds = rules->affinity.required.len == 0;
    EACH (term, rules->affinity.required)
        some_term_holds |= meets(&term->labels, flavor);
    return some_term_holds && meets(&rules->selector, flavor);
}

static bool is_excluded(const struct catalog *catalog, const struct kueue_setup *setup, uint32_t resource)
{
    EACH (prefix, setup->excluded_prefixes)
        if (starts_with(catalog_resource_name(catalog, resource), catalog_text(catalog, *prefix)))
            return true;
    return false;
}

static bool queue_covers(const struct cluster_queue *queue, uint32_t resource)
{
    EACH (group, queue->groups)
        if (group_covers(group, resource))
            return true;
    return false;
}

/* The resource `pods` counts only if the queue has a quota for it. */
static bool may_be_uncovered(const struct kueue_setup *setup, uint32_t resource)
{
    EACH (unchecked, setup->unchecked_resources)
        if (*unchecked == resource)
            return true;
    return resource == RESOURCE_PODS || setup->ignores_undeclared;
}

static const uint64_t *usable_flavors(struct arena *arena, const struct cluster_queue *queue,
                                      const struct pod_set *set)
{
    uint64_t *flavors = ARENA_NEW(arena, uint64_t, queue->groups.len);
    for (size_t index = 0; index < queue->groups.len; index++) {
        const struct resource_group *group = &queue->groups.at[index];
        for (size_t flavor = 0; flavor < group->flavors.len; flavor++)
            if (suits(set->spec->node_rules, group->flavors.at[flavor]) &&
                offers_topology(group->flavors.at[flavor], set->topology))
                flavors[index] |= BIT(flavor);
    }
    return flavors;
}

struct pod_set plan_pod_set(struct catalog *catalog, const struct kueue_setup *setup,
                            const struct cluster_queue *queue, const struct pod_spec *spec,
                            struct topology_request topology)
{
    struct pod_set set = { .spec = spec, .topology = topology, .uncovered = NONE };
    VEC(struct amount) needs = { 0 };
    if (topology.mode == TOPOLOGY_NONE && queue->has_only_topology)
        set.topology.mode = TOPOLOGY_UNCONSTRAINED;
    EACH (need, spec->requests->needs) {
        if (is_excluded(catalog, setup, need->resource))
            continue;
        if (queue_covers(queue, need->resource))
            vec_push(needs, *need);
        else if (set.uncovered == NONE && !may_be_uncovered(setup, need->resource))
            set.uncovered = need->resource;
    }
    arena_keep(&catalog->arena, set.needs, needs);
    set.flavors = usable_flavors(&catalog->arena, queue, &set);
    return set;
}

/* A job's part without pods of its own is one of its other parts as Kueue changed it in a recording. */
static bool belongs_to(const struct gang *gang, const struct gang_part *part, const struct pod_spec *spec,
                       const struct pod_set *set)
{
    bool is_same_topology = !part->topology.mode || part->topology.level == set->topology.level;
    if (gang->batch && part->count == 0)
        return set->spec->requests == spec->requests && is_same_topology;
    return set->spec == spec && !part->topology.mode && !set->topology.level;
}

static struct pod_set *plan_sets(const struct planner *planner, const struct gang *gang,
                                 struct job_plan *plan)
{
    const struct cluster_queue *queue = &planner->setup->queues.at[plan->queue];
    struct pod_set *sets = ARENA_NEW(&planner->catalog->arena, struct pod_set, gang->parts.len);
    uint32_t *set_of = ARENA_NEW(&planner->catalog->arena, uint32_t, gang->parts.len);
    uint32_t count = 0;
    EACH (part, gang->parts) {
        const struct pod_spec *spec =
            shape_in_release(&planner->reading->policy->settings, part->shape)->spec;
        uint32_t index = 0;
        while (index < count && !belongs_to(gang, part, spec, &sets[index]))
            index++;
        if (index == count)
            sets[count++] = plan_pod_set(planner->catalog, planner->setup, queue, spec, part->topology);
        sets[index].count = plan->admits_each_pod ? 1 : sets[index].count + part->count;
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

/* The selector is matched against the namespace's last labels in the trace, plus the name label that the API
 * server adds. */
/* A real namespace may have labels that the input does not show.  A scenario's has only those stated. */
static bool reads_unknown_labels(const struct planner *planner, const struct selector *selector,
                                 sym namespace)
{
    if (!planner->is_of_real_cluster || catalog_find(planner->catalog, KIND_NAMESPACE, 0, namespace) != NONE)
        return false;
    EACH (requirement, *selector)
        if (!same(catalog_text(planner->catalog, requirement->key), NAMESPACE_NAME_LABEL))
            return true;
    return false;
}

static bool selects(struct planner *planner, const struct selector *selector, sym namespace)
{
    if (selector->len == 0)
        return !selector->matches_nothing;
    if (reads_unknown_labels(planner, selector, namespace)) {
        note_unmodelled_for_kueue(
            planner->reading, "Namespace", catalog_text(planner->catalog, namespace),
            "jobs are in a namespace that Kueue selects by its labels, and the input lacks "
            "it, so it is taken to match; add `kubectl get namespaces -o yaml`");
        return true;
    }
    if (!map_get(&planner->all_labels, namespace))
        map_set(&planner->all_labels, namespace,
                catalog_labels_with(planner->catalog, (sym)map_get(&planner->namespace_labels, namespace),
                                    NAMESPACE_NAME_LABEL, catalog_text(planner->catalog, namespace)));
    return selector_matches(selector,
                            catalog_labels(planner->catalog, (sym)map_get(&planner->all_labels, namespace)));
}

static void read_local_queues(struct planner *planner, struct kueue_setup *setup,
                              const struct resolved_queues *resolved)
{
    struct decoder *decoder = planner->reading->decoder;
    VEC(struct local_queue) queues = { 0 };
    EACH (object, resolved->objects) {
        if (!same(object->kind, "LocalQueue") || decoder->failed)
            continue;
        struct value spec = value_at(decode_json(decoder, object->body), "spec");
        int stop = decode_choice(decoder, spec, "stopPolicy", "None Hold HoldAndDrain", 0);
        map_set_index(&planner->local_queue_by_name, key_pair(object->namespace, object->name), queues.len);
        vec_push(queues, (struct local_queue){ object->name, (enum stop_policy)stop,
                                               read_fair_weight(decoder, spec) });
        if (decoder->failed)
            error_prepend(decoder->err, "LocalQueue %s",
                          catalog_full_name(planner->catalog, object->namespace, object->name).text);
    }
    arena_keep(&planner->catalog->arena, setup->local_queues, queues);
}

/* A job that names no queue goes to its namespace's LocalQueue "default", if there is one.  The bundled
 * policy queues every job, but that must not change what a snapshot of a real Kueue shows. */
static bool is_managed(struct planner *planner, const struct gang *gang, uint32_t local_queue)
{
    bool has_default = !gang->queue && local_queue != NONE;
    bool manages_unlabelled =
        planner->setup->manages_unlabelled && !(planner->setup->is_bundled && planner->is_of_real_kueue);
    return (gang->local_queue || (gang->batch && (manages_unlabelled || has_default))) &&
           selects(planner, &planner->setup->managed_namespaces, gang->namespace);
}

static void note_job(const struct planner *planner, const struct gang *gang, const char *word,
                     const char *text)
{
    note_unmodelled_for_kueue(planner->reading, word,
                              catalog_full_name(planner->catalog, gang->namespace, gang->name).text, text);
}

static bool claims_devices(const struct planner *planner, const struct gang *gang)
{
    EACH (part, gang->parts)
        if (value_length(
                value_at(decode_json(planner->reading->decoder, part->shape->spec->text), "resourceClaims")))
            return true;
    return false;
}

static void note_omissions(const struct planner *planner, const struct gang *gang,
                           const struct cluster_queue *queue)
{
    bool asks_for_topology = false;
    EACH (part, gang->parts)
        asks_for_topology |= part->topology.mode != TOPOLOGY_NONE;
    if (asks_for_topology && queue->has_unknown_topology)
        note_job(
            planner, gang, "Topology",
            "jobs ask for a topology in a flavor whose Topology podsim lacks, so their pods may be placed "
            "anywhere; add the ClusterQueue, its ResourceFlavors and their Topology");
    if (queue->has_checks &&
        own_origin(&planner->reading->policy->settings, &kueue_admission_check_delay) == FROM_DEFAULT)
        note_job(
            planner, gang, "admissionChecks",
            "jobs are in queues with admission checks, which pass at once in podsim; state how long they "
            "take with --set kueue.admissionCheckDelay=DURATION");
    if (!queue->is_assumed && claims_devices(planner, gang))
        note_job(planner, gang, "deviceClassMappings",
                 "jobs in Kueue's queues claim devices, whose quota podsim does not count");
    else if (claims_devices(planner, gang))
        notes_add(&planner->reading->policy->notes, NOTE_WARNING, 1,
                  catalog_full_name(planner->catalog, gang->namespace, gang->name).text,
                  "jobs claim devices, for which podsim's Kueue has no quota, so it admits them even when no "
                  "device is free; to judge Kueue, request the GPUs as a resource, such as nvidia.com/gpu");
    const char *unmodelled =
        gang->kueue.is_elastic && queue->has_topology ? "elastic-job" : gang->kueue.unmodelled;
    if (!unmodelled)
        return;
    struct text note = { 0 };
    text_format(&note,
                "jobs have the annotation kueue.x-k8s.io/%s, which is not modelled for them and is ignored",
                unmodelled);
    note_job(planner, gang, unmodelled, text_string(&note));
    text_release(&note);
}

static bool has_workload_for_each_pod(const struct planner *planner, const struct gang *gang)
{
    enum kind kind = gang->workload == NONE ? KIND_POD : planner->demand->workloads.at[gang->workload].kind;
    return gang->source != GANG_KUEUE &&
           (kind == KIND_DEPLOYMENT || kind == KIND_REPLICA_SET || kind == KIND_REPLICATION_CONTROLLER);
}

static struct pod_set *plan_job(struct planner *planner, const struct gang *gang, sym queue_name,
                                struct job_plan *plan)
{
    sym local_name = gang->queue ? gang->queue : catalog_intern(planner->catalog, "default");
    plan->local_queue = map_index(&planner->local_queue_by_name, key_pair(gang->namespace, local_name));
    plan->queue =
        is_managed(planner, gang, plan->local_queue) ? map_index(&planner->queue_by_name, queue_name) : NONE;
    if (plan->queue == NONE)
        return NULL;
    const struct cluster_queue *queue = &planner->setup->queues.at[plan->queue];
    plan->namespace_excluded = !selects(planner, &queue->namespaces, gang->namespace);
    if (planner->is_of_real_kueue)
        plan->broken_reference = find_broken_reference(planner->reading, gang, plan, queue);
    plan->admits_each_pod = has_workload_for_each_pod(planner, gang);
    note_omissions(planner, gang, queue);
    return plan_sets(planner, gang, plan);
}

/* If the real Kueue admitted a job that asks for a resource without quota, then its Configuration, which the
 * policy may lack, exempts that resource. */
static void infer_unchecked_resources(const struct planner *planner, struct kueue_setup *setup,
                                      const struct trace *trace, const sym *queue_names)
{
    struct map admitted = recorded_admissions(trace);
    index_vec resources = { 0 };
    EACH (gang, trace->demand.gangs) {
        uint32_t queue = map_index(&planner->queue_by_name, queue_names[gang - trace->demand.gangs.at]);
        if (queue == NONE || setup->queues.at[queue].is_of_policy ||
            !map_get(&admitted, key_pair(gang->namespace, gang->name)))
            continue;
        EACH (part, gang->parts)
            EACH (need, part->shape->spec->requests->needs)
                if (!queue_covers(&setup->queues.at[queue], need->resource) &&
                    !may_be_uncovered(setup, need->resource) &&
                    !is_excluded(planner->catalog, setup, need->resource) &&
                    !index_vec_has(&resources, need->resource))
                    vec_push(resources, need->resource);
    }
    EACH (resource, resources)
        notes_add(&planner->reading->policy->notes, NOTE_GUESS, 1,
                  catalog_resource_name(planner->catalog, *resource),
                  "resources are taken to need no quota, as Kueue admitted jobs that ask for them to queues "
                  "that have none; give Kueue's Configuration with -p");
    arena_keep(&planner->catalog->arena, setup->unchecked_resources, resources);
    map_release(&admitted);
}

void plan_jobs(const struct component_reading *reading, struct kueue_setup *setup, const struct trace *trace,
               const struct resolved_queues *resolved)
{
    const struct demand *demand = &trace->demand;
    struct planner planner = { reading, setup, demand, .catalog = reading->decoder->catalog };
    struct job_plan *plans = ARENA_NEW(&planner.catalog->arena, struct job_plan, demand->gangs.len);
    struct pod_set **sets = NEW(struct pod_set *, demand->gangs.len);
    planner.is_of_real_cluster = trace->starts_at_snapshot || trace->log_events;
    planner.is_of_real_kueue = trace->starts_at_snapshot && kueue_is_in_use(trace);
    read_local_queues(&planner, setup, resolved);
    for (size_t queue = 0; queue < setup->queues.len; queue++)
        map_set_index(&planner.queue_by_name, setup->queues.at[queue].name, queue);
    EACH (step, demand->steps)
        if (step->type == STEP_PUT && step->object->kind == KIND_NAMESPACE)
            map_set(&planner.namespace_labels, step->object->name, step->object->labels->text);
    infer_unchecked_resources(&planner, setup, trace, resolved->queue_of);
    for (size_t id = 0; id < demand->gangs.len; id++)
        sets[id] = plan_job(&planner, &demand->gangs.at[id], resolved->queue_of[id], &plans[id]);
    setup->plans = plans;
    read_found_workloads(reading, setup, trace, plans);
    list_pod_set_shapes(reading, setup, trace, sets);
    free(sets);
    map_release(&planner.queue_by_name);
    map_release(&planner.local_queue_by_name);
    map_release(&planner.namespace_labels);
    map_release(&planner.all_labels);
}
