/* kueue_workloads.c - read each version of each Workload: its pod sets, its flavors and its domains */
#include "analysis/verify/kueue_workloads.h"

#include "base/hash.h"
#include "decode/kinds/kueue/workload.h"
#include "policy/kueue/workload_status.h"

struct known_workload {
    uint32_t job;
    uint64_t resource_version;
    const struct workload_status *status;
    SPAN(sym) set_names;
};

struct workload_reader {
    struct decoder *decoder;
    struct kueue *kueue;
    struct map queue_of;  /* ClusterQueues' indices, by a namespace and the name of a LocalQueue */
    struct map workloads; /* a struct known_workload, by object id */
    struct map job_by_uid;
    struct admission_reader admissions;
};

static const struct workload_status absent = { .phase = JOB_ABSENT, .is_readable = true };

static uint64_t local_queue_key(const struct version *version, struct value object)
{
    return hash_mix(version->write->namespace, hash_text(text_at(object, "spec.queueName")));
}

static void survey(struct workload_reader *reader, const struct version *version)
{
    const struct kueue_setup *setup = reader->kueue->setup;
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

static const struct workload_status *
read_status(struct workload_reader *reader, const struct known_workload *known, const struct version *version)
{
    struct arena *arena = &reader->kueue->arena;
    struct value object = decode_json(reader->decoder, version->object->body);
    struct workload_status *status = ARENA_NEW(arena, struct workload_status, 1);
    placements domains = { 0 };
    *status = (struct workload_status){
        .phase = workload_phase(object),
        .is_readable = true,
        .priority = decode_integer(reader->decoder, object, "spec.priority", 0, INT32_MIN, INT32_MAX),
        .admitted = status_has_quota(known->status) ? known->status->admitted : version->received,
        .stated_admitted = version->write->scheduled,
        .sets = ARENA_NEW(arena, struct set_state, known->set_names.len),
    };
    status->is_preempted = status->phase == JOB_EVICTED && workload_has_condition(object, "Preempted");
    for (uint32_t set = 0; set < known->set_names.len; set++) {
        const char *name = catalog_text(reader->decoder->catalog, known->set_names.at[set]);
        struct value spec = item_named(value_at(object, "spec.podSets"), name);
        status->sets[set].count =
            (int32_t)MAX(0, MIN(value_integer(value_at(spec, "count"), 1), MOST_REPLICAS));
        status->sets[set].succeeded =
            stated_count(value_at(item_named(value_at(object, "status.reclaimablePods"), name), "count"));
        status->min_count = set ? status->min_count : stated_count(value_at(spec, "minCount"));
        if (!status_has_quota(status))
            continue;
        struct value assignment = item_named(value_at(object, "status.admission.podSetAssignments"), name);
        if (value_exists(value_at(assignment, "count")))
            status->sets[set].count = stated_count(value_at(assignment, "count"));
        status->is_readable &= read_assignment(&reader->admissions, plan_of(reader->kueue, known->job), set,
                                               assignment, &status->sets[set].flavors, &domains);
    }
    status->is_readable &= has_known_nodes(&domains);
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
    struct workload_reader reader = { .decoder = decoder,
                                      .kueue = kueue,
                                      .admissions =
                                          admission_reader_make(trace, decoder->catalog, kueue->setup) };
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
    admission_reader_release(&reader.admissions);
    map_release(&reader.queue_of);
    map_release(&reader.workloads);
    map_release(&reader.job_by_uid);
    return changes;
}
