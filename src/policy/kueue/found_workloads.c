/* found_workloads.c - start from what a snapshot's Workloads say: who holds which quota, and who waits since
 * when
 *
 * Running pods alone would not show a job that is admitted while its pods are Pending, nor which of two
 * flavors without node labels a job has. */
#include "base/hash.h"
#include "decode/kinds/kueue/workload.h"
#include "policy/component/policy.h"
#include "policy/kueue/workload_status.h"

struct finder {
    const struct component_reading *reading;
    const struct trace *trace;
    struct admission_reader admissions;
    struct map gangs;     /* by namespace and name */
    struct map owners;    /* the input's jobs and services, by owner_key */
    struct map workloads; /* by gang: how many unfinished ones it has */
};

/* An operator's object has the name KIND/NAME. */
static uint64_t owner_key(const struct catalog *catalog, sym namespace, sym name)
{
    const char *slash = strrchr(catalog_text(catalog, name), '/');
    return hash_mix(namespace, hash_text(slash ? slash + 1 : catalog_text(catalog, name)));
}

static bool has_owner(const struct finder *finder, const struct write *workload)
{
    const struct catalog *catalog = &finder->trace->catalog;
    return map_get(&finder->owners, owner_key(catalog, workload->namespace, workload->owner_name));
}

static void index_input(struct finder *finder)
{
    const struct trace *trace = finder->trace;
    EACH (gang, trace->demand.gangs)
        if (gang->local_queue)
            map_set_index(&finder->gangs, key_pair(gang->namespace, gang->name),
                          (size_t)(gang - trace->demand.gangs.at));
    EACH (write, trace->writes)
        if (write->kind == KIND_POD || kind_is_workload(write->kind))
            map_set(&finder->owners, owner_key(&trace->catalog, write->namespace, write->name), 1);
}

/* A gang has the name of its Workload's owner.  That of a pod group has the name of the Workload itself. */
struct map recorded_admissions(const struct trace *trace)
{
    struct map admitted = { 0 };
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        if (write->kind == KIND_KUEUE_WORKLOAD && write->scheduled != NEVER) {
            map_set(&admitted, key_pair(write->namespace, write->owner_name), 1);
            map_set(&admitted, key_pair(write->namespace, write->name), 1);
        }
    }
    return admitted;
}

static uint32_t gang_of_workload(const struct finder *finder, const struct write *write)
{
    uint32_t group = map_index(&finder->gangs, key_pair(write->namespace, write->name));
    return group != NONE ? group : map_index(&finder->gangs, key_pair(write->namespace, write->owner_name));
}

/* The Workload's pod sets, by name and by what one pod requests. */
struct stated_set {
    sym name, spec;
    const struct requests *requests;
    bool is_taken;
};
typedef VEC(struct stated_set) stated_sets;

static stated_sets read_stated_sets(struct decoder *decoder, const struct write *write)
{
    stated_sets sets = { 0 };
    EACH_CHILD (set, value_at(decode_json(decoder, write->body), "spec.podSets"))
        vec_push(sets, (struct stated_set){
                           .name = decode_symbol(decoder, set.value, "name"),
                           .spec = decode_intern(
                               decoder, field_filter_copy_whole(value_at(set.value, "template.spec"))) });
    for (size_t i = 0; i < sets.len && sets.len > 1 && !decoder->failed; i++) {
        const struct pod_spec *spec = decode_pod_spec(decoder, sets.at[i].spec);
        sets.at[i].requests = decoder->failed ? NULL : spec->requests;
    }
    return sets;
}

/* The first with the same requests, and one not yet taken if possible.  NULL if there is none. */
static struct stated_set *match_set(const stated_sets *stated, const struct pod_set *set)
{
    struct stated_set *match = NULL;
    EACH (each, *stated)
        if ((stated->len == 1 || each->requests == set->spec->requests) &&
            (!match || (match->is_taken && !each->is_taken)))
            match = each;
    return match;
}

/* Pods that have succeeded have given their quota back. */
static int32_t succeeded_in(struct value workload, const char *name, const struct pod_set *set)
{
    int32_t count = stated_count(value_at(item_named(value_at(workload, "spec.podSets"), name), "count"));
    int32_t freed =
        stated_count(value_at(item_named(value_at(workload, "status.reclaimablePods"), name), "count"));
    return freed && count - freed < set->count && set->work < INT32_MAX ? set->work - MAX(0, count - freed)
                                                                        : 0;
}

/* A flavor for a resource that the pods never name shows quota that Kueue derives by its Configuration. */
static void note_derived_quota(const struct finder *finder, struct value assignment,
                               const struct pod_set *set)
{
    const char *spec = catalog_text(&finder->trace->catalog, set->spec->text);
    EACH_CHILD (resource, value_at(assignment, "flavors"))
        if (!same(resource.key, "pods") && !strstr(spec, resource.key))
            note_unmodelled_for_kueue(finder->reading, "transformations", resource.key,
                                      "pod sets hold quota of a resource that their pods do not request, as "
                                      "under Kueue's resource transformations; podsim does not count it");
}

/* Leaves `has_quota` false if the admission does not fit the plan, as under a policy with other queues. */
static void read_admission(struct finder *finder, const struct write *write, const struct job_plan *plan,
                           struct found_workload *found)
{
    struct decoder *decoder = finder->reading->decoder;
    struct arena *arena = &decoder->catalog->arena;
    stated_sets stated = read_stated_sets(decoder, write);
    struct value workload = decode_json(decoder, write->body);
    struct set_state *sets = ARENA_NEW(arena, struct set_state, plan->sets.len);
    placements domains = { 0 };
    bool is_one_to_one = stated.len == plan->sets.len;
    found->has_quota = true;
    for (uint32_t set = 0; set < plan->sets.len && found->has_quota; set++) {
        struct stated_set *match = match_set(&stated, &plan->sets.at[set]);
        const char *name = match ? catalog_text(decoder->catalog, match->name) : "";
        struct value assignment = item_named(value_at(workload, "status.admission.podSetAssignments"), name);
        found->has_quota = match && read_assignment(&finder->admissions, plan, set, assignment,
                                                    &sets[set].flavors, &domains);
        note_derived_quota(finder, assignment, &plan->sets.at[set]);
        sets[set].count = plan->sets.at[set].count;
        sets[set].succeeded = succeeded_in(workload, name, &plan->sets.at[set]);
        is_one_to_one &= match && !match->is_taken;
        if (match)
            match->is_taken = true;
    }
    domains.len = is_one_to_one && has_known_nodes(&domains) ? domains.len : 0;
    arena_keep(arena, found->placements, domains);
    found->sets = sets;
    vec_release(stated);
}

static usec before_start(const struct finder *finder, usec instant)
{
    return instant == NEVER ? 0 : MIN(0, instant - finder->trace->origin);
}

static const struct found_workload *read_found(struct finder *finder, const struct write *write,
                                               const struct job_plan *plan)
{
    struct decoder *decoder = finder->reading->decoder;
    struct found_workload *found = ARENA_NEW(&decoder->catalog->arena, struct found_workload, 1);
    struct value workload = decode_json(decoder, write->body);
    found->queued = before_start(finder, write->created);
    found->admitted = before_start(finder, write->scheduled);
    found->awaits_checks = !workload_has_condition(workload, "Admitted");
    found->executed = decode_seconds(decoder, workload, "status.accumulatedPastExecutionTimeSeconds", 0) -
                      before_start(finder, write->started);
    found->is_waiting = workload_phase(workload) != JOB_ADMITTED;
    if (!found->is_waiting)
        read_admission(finder, write, plan, found);
    return found;
}

/* A Deployment's pods have Workloads of their own, and are found one by one.  So are the pods of a gang that
 * has several Workloads. */
static void follow_workload(struct finder *finder, const struct write *write, struct job_plan *plans)
{
    struct decoder *decoder = finder->reading->decoder;
    uint32_t gang = gang_of_workload(finder, write);
    if (workload_phase(decode_json(decoder, write->body)) == JOB_ABSENT)
        return;
    if (gang == NONE && !has_owner(finder, write))
        note_unmodelled_for_kueue(finder->reading, "Workload",
                                  catalog_full_name(decoder->catalog, write->namespace, write->name).text,
                                  "Workloads hold or await quota, but are left out, as their jobs are not in "
                                  "the input; add those, as with `kubectl get jobs -A -o yaml`");
    if (gang != NONE && plans[gang].queue != NONE && !plans[gang].admits_each_pod)
        plans[gang].found =
            map_add(&finder->workloads, gang, 1) == 1 ? read_found(finder, write, &plans[gang]) : NULL;
}

/* Without Workloads, only a ClusterQueue's status can show that jobs are missing from the input. */
static void note_missing_jobs(const struct finder *finder, const struct job_plan *plans)
{
    const struct trace *trace = finder->trace;
    struct map known = { 0 }; /* Workloads, by the name of a ClusterQueue */
    struct map added = { 0 }; /* by manifests, which the status cannot have counted */
    EACH (write, trace->writes)
        if (write->source == SOURCE_MANIFEST)
            map_set(&added, owner_key(&trace->catalog, write->namespace, write->name), 1);
    EACH (gang, trace->demand.gangs) {
        const struct job_plan *plan = &plans[gang - trace->demand.gangs.at];
        if (plan->queue != NONE && gang->submitted <= 0 &&
            !map_get(&added, owner_key(&trace->catalog, gang->namespace, gang->name)))
            map_add(&known, finder->admissions.setup->queues.at[plan->queue].name,
                    plan->admits_each_pod ? gang->size : 1);
    }
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        if (write->kind == KIND_KUEUE_CLUSTER_QUEUE && write->source == SOURCE_SNAPSHOT &&
            write->status_replicas > map_get(&known, write->name))
            note_unmodelled_for_kueue(finder->reading, "Workload", catalog_text(&trace->catalog, write->name),
                                      "ClusterQueues count more Workloads than the input has jobs for; add "
                                      "`kubectl get workloads,jobs -A -o yaml`");
    }
    map_release(&known);
    map_release(&added);
}

void read_found_workloads(const struct component_reading *reading, const struct kueue_setup *setup,
                          const struct trace *trace, struct job_plan *plans)
{
    struct finder finder = { reading, trace,
                             .admissions = admission_reader_make(trace, &trace->catalog, setup) };
    struct map seen = { 0 };
    if (catalog_count(&trace->catalog, KIND_KUEUE_WORKLOAD))
        index_input(&finder);
    EACH (version, trace->history.versions)
        if (version->write->kind == KIND_KUEUE_WORKLOAD && map_add(&seen, version->object->id, 1) == 1 &&
            version->write->source != SOURCE_LOG && !reading->decoder->failed)
            follow_workload(&finder, version->write, plans);
    if (seen.count == 0 && trace->starts_at_snapshot)
        note_missing_jobs(&finder, plans);
    admission_reader_release(&finder.admissions);
    map_release(&finder.gangs);
    map_release(&finder.owners);
    map_release(&finder.workloads);
    map_release(&seen);
}
