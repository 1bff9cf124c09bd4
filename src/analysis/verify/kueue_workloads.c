/* kueue_workloads.c - read each version of each Workload: its pod sets, its flavors and its domains */
#include "analysis/verify/kueue_workloads.h"

#include "base/hash.h"

struct known_workload {
    uint32_t job;
    uint64_t resource_version;
    const struct workload_status *status;
    SPAN(sym) set_names;
};

struct workload_reader {
    const struct trace *trace;
    struct decoder *decoder;
    struct kueue *kueue;
    struct map queue_of;  /* ClusterQueues' indices, by a namespace and the name of a LocalQueue */
    struct map workloads; /* a struct known_workload, by object id */
    struct map job_by_uid;
    VEC(const struct object *) nodes; /* the last version of each, by id */
    struct map leaves;                /* nodes, by a flavor and the values that name their lowest domain */
    struct map has_leaves;            /* by flavor */
};

static const struct workload_status absent = { .phase = JOB_ABSENT, .is_readable = true };

static bool has_condition(struct value object, const char *type)
{
    EACH_CHILD (condition, value_at(object, "status.conditions"))
        if (same(text_at(condition.value, "type"), type))
            return same(text_at(condition.value, "status"), "True");
    return false;
}

static uint64_t local_queue_key(const struct version *version, struct value object)
{
    return hash_mix(version->write->namespace, hash_text(text_at(object, "spec.queueName")));
}

static void survey(struct workload_reader *reader, const struct version *version)
{
    const struct kueue_setup *setup = reader->kueue->setup;
    if (version->write->kind == KIND_NODE) {
        vec_extend(reader->nodes, version->object->id + (size_t)1);
        *vec_address(reader->nodes, version->object->id) = version->object;
    }
    if (version->write->kind != KIND_KUEUE_WORKLOAD)
        return;
    struct value object = decode_json(reader->decoder, version->object->body);
    sym name = decode_symbol(reader->decoder, object, "status.admission.clusterQueue");
    for (size_t queue = 0; name && queue < setup->queues.len; queue++)
        if (setup->queues.at[queue].name == name)
            map_set_index(&reader->queue_of, local_queue_key(version, object), queue);
}

static struct topology_request read_request(struct decoder *decoder, struct value request)
{
    if (*text_at(request, "required"))
        return (struct topology_request){ TOPOLOGY_REQUIRED, decode_symbol(decoder, request, "required") };
    if (*text_at(request, "preferred"))
        return (struct topology_request){ TOPOLOGY_PREFERRED, decode_symbol(decoder, request, "preferred") };
    return (struct topology_request){ value_flag(value_at(request, "unconstrained")) ? TOPOLOGY_UNCONSTRAINED
                                                                                     : TOPOLOGY_NONE,
                                      0 };
}

/* NULL if the Workload's queue or pod sets are not known. */
static struct known_workload *add_workload(struct workload_reader *reader, const struct version *version)
{
    struct decoder *decoder = reader->decoder;
    struct kueue *kueue = reader->kueue;
    struct value object = decode_json(decoder, version->object->body);
    struct job_plan plan = { map_index(&reader->queue_of, local_queue_key(version, object)),
                             .local_queue = NONE };
    size_t count = value_length(value_at(object, "spec.podSets"));
    if (plan.queue == NONE || count == 0)
        return NULL;
    struct pod_set *sets = ARENA_NEW(&kueue->arena, struct pod_set, count);
    sym *names = ARENA_NEW(&kueue->arena, sym, count);
    sym *specs = ARENA_NEW(&kueue->arena, sym, count);
    EACH_CHILD (set, value_at(object, "spec.podSets")) {
        names[plan.sets.len] = decode_symbol(decoder, set.value, "name");
        specs[plan.sets.len] =
            decode_intern(decoder, field_filter_copy_whole(value_at(set.value, "template.spec")));
        sets[plan.sets.len].topology = read_request(decoder, value_at(set.value, "topologyRequest"));
        sets[plan.sets.len++].count = decode_integer(decoder, set.value, "count", 1, 0, MOST_REPLICAS);
    }
    for (size_t i = 0; i < count && !decoder->failed; i++) {
        int32_t pods = sets[i].count;
        const struct pod_spec *spec = decode_pod_spec(decoder, specs[i]);
        if (!decoder->failed)
            sets[i] = plan_pod_set(decoder->catalog, kueue->setup, &kueue->setup->queues.at[plan.queue], spec,
                                   sets[i].topology);
        sets[i].count = sets[i].work = pods;
    }
    if (decoder->failed)
        return NULL;
    plan.sets.at = sets;
    struct known_workload *known = ARENA_NEW(&kueue->arena, struct known_workload, 1);
    *known = (struct known_workload){
        job_add(kueue, JOB_OF_GANG, (uint32_t)kueue->jobs.len, plan), 0, &absent, { names, count }
    };
    kueue->jobs.at[known->job].queued = version->time;
    map_set_index(&reader->job_by_uid, version->write->uid, known->job);
    return known;
}

/* The first node of the lowest domain with these values, or NONE.  A host is named by its own value alone. */
static uint32_t leaf_node(struct workload_reader *reader, const struct flavor *flavor, uint64_t values)
{
    const struct catalog *catalog = &reader->trace->catalog;
    size_t first = vec_last(flavor->levels) == catalog->hostname_key ? flavor->levels.len - 1 : 0;
    for (uint32_t node = 0; node < reader->nodes.len && !map_get(&reader->has_leaves, flavor->name); node++) {
        uint64_t key = flavor->name;
        for (size_t level = first; level < flavor->levels.len && reader->nodes.at[node]; level++) {
            sym value = labels_get(reader->nodes.at[node]->labels, flavor->levels.at[level]);
            key = hash_mix(key, value == NONE ? 0 : hash_text(catalog_text(catalog, value)));
        }
        uint32_t other = map_index(&reader->leaves, key);
        if (other == NONE || catalog_node_order(catalog, node, other) < 0)
            map_set_index(&reader->leaves, key, node);
    }
    map_set(&reader->has_leaves, flavor->name, 1);
    return map_index(&reader->leaves, values);
}

/* A slice states each level's values as one for all its domains, or as a root for each with a common prefix
 * and suffix. */
static void mix_level(uint64_t *keys, size_t count, struct value level)
{
    struct text value = { 0 };
    size_t index = 0;
    EACH_CHILD (root, value_at(level, "individual.roots")) {
        text_reset(&value);
        text_format(&value, "%s%s%s", text_at(level, "individual.prefix"), value_text(root.value),
                    text_at(level, "individual.suffix"));
        if (index < count)
            keys[index] = hash_mix(keys[index], hash_text(text_string(&value)));
        index++;
    }
    for (; index < count; index++)
        keys[index] = hash_mix(keys[index], hash_text(text_at(level, "universal")));
    text_release(&value);
}

static int32_t pod_count(struct value value)
{
    return (int32_t)MAX(0, MIN(value_integer(value, 0), MOST_REPLICAS));
}

static void read_slice(struct workload_reader *reader, struct value slice, struct placement placement,
                       placements *out)
{
    size_t count = MIN((size_t)pod_count(value_at(slice, "domainCount")), reader->nodes.len + 1);
    uint64_t *keys = NEW(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = placement.flavor->name;
    EACH_CHILD (level, value_at(slice, "valuesPerLevel"))
        mix_level(keys, count, level.value);
    struct child counts = value_children(value_at(slice, "podCounts.individual"));
    for (size_t i = 0; i < count; i++) {
        placement.node = leaf_node(reader, placement.flavor, keys[i]);
        placement.count =
            pod_count(child_advance(&counts) ? counts.value : value_at(slice, "podCounts.universal"));
        vec_push(*out, placement);
    }
    free(keys);
}

/* v1beta1 lists domains, and v1beta2 slices of them. */
static void read_domains(struct workload_reader *reader, struct value assignment, struct placement placement,
                         placements *out)
{
    EACH_CHILD (slice, value_at(assignment, "slices"))
        read_slice(reader, slice.value, placement, out);
    EACH_CHILD (domain, value_at(assignment, "domains")) {
        uint64_t key = placement.flavor->name;
        EACH_CHILD (value, value_at(domain.value, "values"))
            key = hash_mix(key, hash_text(value_text(value.value)));
        placement.node = leaf_node(reader, placement.flavor, key);
        placement.count = pod_count(value_at(domain.value, "count"));
        vec_push(*out, placement);
    }
}

static uint8_t read_flavor(const struct catalog *catalog, const struct resource_group *group,
                           struct value flavors)
{
    EACH (resource, group->resources) {
        const char *name = value_text(value_get(flavors, catalog_resource_name(catalog, *resource)));
        for (size_t flavor = 0; flavor < group->flavors.len; flavor++)
            if (same(name, catalog_text(catalog, group->flavors.at[flavor]->name)))
                return (uint8_t)flavor;
    }
    return NO_FLAVOR;
}

static void read_assignment(struct workload_reader *reader, uint32_t job, uint32_t set,
                            struct value assignment, struct workload_status *status, placements *out)
{
    const struct cluster_queue *queue = queue_of(reader->kueue, job);
    const struct pod_set *planned = &plan_of(reader->kueue, job)->sets.at[set];
    struct placement placement = { .requests = planned->spec->requests, .set = set };
    if (value_exists(value_at(assignment, "count")))
        status->sets[set].count = pod_count(value_at(assignment, "count"));
    for (size_t index = 0; index < queue->groups.len; index++) {
        const struct resource_group *group = &queue->groups.at[index];
        uint8_t flavor = read_flavor(reader->decoder->catalog, group, value_at(assignment, "flavors"));
        if (!pod_set_asks_of(planned, group))
            continue;
        status->sets[set].flavors.at[index] = flavor;
        status->is_readable &= flavor != NO_FLAVOR;
        if (flavor != NO_FLAVOR && !placement.flavor && group->flavors.at[flavor]->levels.len)
            placement.flavor = group->flavors.at[flavor];
    }
    if (placement.flavor)
        read_domains(reader, value_at(assignment, "topologyAssignment"), placement, out);
    else
        status->is_readable &= !value_exists(value_at(assignment, "topologyAssignment"));
}

static struct value item_named(struct value list, const char *name)
{
    EACH_CHILD (item, list)
        if (same(text_at(item.value, "name"), name))
            return item.value;
    return (struct value){ 0 };
}

static enum job_phase phase_of(struct value object)
{
    if (has_condition(object, "Finished"))
        return JOB_ABSENT;
    if (!value_exists(value_at(object, "status.admission")))
        return JOB_PENDING;
    return has_condition(object, "Evicted") ? JOB_EVICTED : JOB_ADMITTED;
}

static const struct workload_status *
read_status(struct workload_reader *reader, const struct known_workload *known, const struct version *version)
{
    struct arena *arena = &reader->kueue->arena;
    struct value object = decode_json(reader->decoder, version->object->body);
    struct workload_status *status = ARENA_NEW(arena, struct workload_status, 1);
    placements domains = { 0 };
    *status = (struct workload_status){
        .phase = phase_of(object),
        .is_readable = true,
        .priority = decode_integer(reader->decoder, object, "spec.priority", 0, INT32_MIN, INT32_MAX),
        .admitted = status_has_quota(known->status) ? known->status->admitted : version->received,
        .sets = ARENA_NEW(arena, struct set_state, known->set_names.len),
    };
    status->is_preempted = status->phase == JOB_EVICTED && has_condition(object, "Preempted");
    for (uint32_t set = 0; set < known->set_names.len; set++) {
        const char *name = catalog_text(reader->decoder->catalog, known->set_names.at[set]);
        struct value spec = item_named(value_at(object, "spec.podSets"), name);
        status->sets[set].count =
            (int32_t)MAX(0, MIN(value_integer(value_at(spec, "count"), 1), MOST_REPLICAS));
        status->sets[set].succeeded =
            pod_count(value_at(item_named(value_at(object, "status.reclaimablePods"), name), "count"));
        status->min_count = set ? status->min_count : pod_count(value_at(spec, "minCount"));
        memset(&status->sets[set].flavors, NO_FLAVOR, sizeof status->sets[set].flavors);
        if (status_has_quota(status))
            read_assignment(reader, known->job, set,
                            item_named(value_at(object, "status.admission.podSetAssignments"), name), status,
                            &domains);
    }
    EACH (domain, domains)
        status->is_readable &= domain->node != NONE;
    domains.len = status->is_readable ? domains.len : 0;
    arena_keep(arena, status->placements, domains);
    return status;
}

static void read_version(struct workload_reader *reader, const struct version *version,
                         workload_changes *changes)
{
    struct known_workload *known = map_pointer(&reader->workloads, version->object->id);
    reader->decoder->failed =
        false; /* a Workload that cannot be read is left out, and the caller counts it */
    known = known || version->gone ? known : add_workload(reader, version);
    if (!known || (version->write->version < known->resource_version && !version->gone))
        return;
    struct workload_change change = { version, known->job, NONE, known->status,
                                      version->gone ? &absent : read_status(reader, known, version) };
    known->status = change.after;
    known->resource_version = version->write->version;
    map_set_pointer(&reader->workloads, version->object->id, version->gone ? NULL : known);
    vec_push(*changes, change);
}

static int by_time_received(const void *left, const void *right)
{
    const struct version *a = *(const struct version *const *)left;
    const struct version *b = *(const struct version *const *)right;
    return a->received != b->received ? COMPARE(a->received, b->received) : COMPARE(a, b);
}

workload_changes read_kueue_workloads(const struct trace *trace, struct decoder *decoder, struct kueue *kueue)
{
    struct workload_reader reader = { .trace = trace, .decoder = decoder, .kueue = kueue };
    VEC(const struct version *) versions = { 0 };
    workload_changes changes = { 0 };
    EACH (version, trace->history.versions) {
        survey(&reader, version);
        if (version->write->kind == KIND_KUEUE_WORKLOAD)
            vec_push(versions, version);
    }
    vec_sort(versions, by_time_received);
    EACH (version, versions)
        read_version(&reader, *version, &changes);
    EACH (change, changes)
        if (change->version->write->nominated)
            change->preemptor =
                map_index(&reader.job_by_uid,
                          hash_text(catalog_text(&trace->catalog, change->version->write->nominated)));
    vec_release(versions);
    vec_release(reader.nodes);
    map_release(&reader.queue_of);
    map_release(&reader.workloads);
    map_release(&reader.job_by_uid);
    map_release(&reader.leaves);
    map_release(&reader.has_leaves);
    return changes;
}
