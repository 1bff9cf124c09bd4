/* demand_owners.c - finds the workloads and their pods, and decides which controllers can be modelled */
#include "base/hash.h"
#include "base/text.h"
#include "input/demand/demand_builder.h"
#include "input/objects/phases.h"

struct owners {
    struct demand_builder *builder;
    struct catalog *catalog;
    struct map latest; /* the index of the latest workload, by owner_key */
    /* The first version of each object whose kind has no modelled controller, by owner_key. */
    struct map submitted;
    sym kind_names[KINDS]; /* as "Kind.group", the form that a write's owner_kind has */
    sym pod_group;
};

static uint64_t owner_key(sym kind_name, sym namespace, sym name)
{
    return hash_mix(kind_name, key_pair(namespace, name));
}

static uint32_t add_workload(struct owners *owners, sym kind_name, sym namespace, sym name, usec submitted)
{
    struct demand *demand = &owners->builder->trace->demand;
    enum kind kind = kind_qualified_as(catalog_text(owners->catalog, kind_name));
    uint64_t key = owner_key(kind_name, namespace, name);
    uint32_t index = (uint32_t)demand->workloads.len;
    uint32_t previous = map_index(&owners->latest, key);
    vec_push(
        demand->workloads,
        (struct workload){
            .kind = kind_makes_pods(kind) ? kind : KIND_OTHER,
            .kind_name = kind_name,
            .namespace = namespace,
            .name = name,
            .batch = kind == KIND_JOB || (!kind_is_workload(kind) && kind != KIND_REPLICATION_CONTROLLER),
            .first_of_name = previous == NONE ? index : demand->workloads.at[previous].first_of_name,
            .submitted = submitted,
            .bare = kind_name == owners->pod_group,
            .gang = NONE,
        });
    vec_push(owners->builder->workload_histories, (struct workload_history){ .previous = previous });
    map_set_index(&owners->latest, key, index);
    return index;
}

/* A Deployment's ReplicaSets are not demand, because the modelled Deployment controller makes its own. */
static bool belongs_to_deployment(const struct owners *owners, const struct write *set)
{
    return set->owner_kind == owners->kind_names[KIND_DEPLOYMENT] &&
           admission_workload(owners->builder->admission, KIND_DEPLOYMENT, set->namespace, set->owner_name);
}

static void add_version(struct owners *owners, const struct version *version)
{
    const struct write *write = version->write;
    sym kind = owners->kind_names[write->kind];
    if (!kind_makes_pods(write->kind)) {
        if (!map_get(&owners->submitted, owner_key(kind, write->namespace, write->name)))
            map_set_pointer(&owners->submitted, owner_key(kind, write->namespace, write->name), version);
        return;
    }
    if (write->kind == KIND_REPLICA_SET && belongs_to_deployment(owners, write))
        return;
    uint32_t index = map_index(&owners->latest, owner_key(kind, write->namespace, write->name));
    const struct version *last =
        index == NONE ? NULL : vec_last(owners->builder->workload_histories.at[index].versions);
    /* A workload that is created again after an orphaning deletion adopts the old pods, so it stays the same
     * workload.  Jobs never do. */
    if (!last ||
        (last->gone && (!last->orphans || write->kind == KIND_JOB || write->kind == KIND_VOLCANO_JOB)))
        index = add_workload(owners, kind, write->namespace, write->name, version->time);
    vec_push(owners->builder->workload_histories.at[index].versions, version);
}

/* For a pod of a ReplicaSet, return the name of its Deployment.  Return 0 if that Deployment is not in the
 * input. */
static sym deployment_of(const struct owners *owners, const struct write *pod)
{
    const struct admission *admission = owners->builder->admission;
    const struct version *set =
        admission_workload(admission, KIND_REPLICA_SET, pod->namespace, pod->owner_name);
    if (set)
        return belongs_to_deployment(owners, set->write) ? set->write->owner_name : 0;
    const char *name = catalog_text(owners->catalog, pod->owner_name);
    const char *hash = strrchr(name, '-');
    sym stem = hash ? symbols_intern_bytes(&owners->catalog->symbols, name, (size_t)(hash - name)) : 0;
    return admission_workload(admission, KIND_DEPLOYMENT, pod->namespace, stem) ? stem : 0;
}

static const struct gang_tags *tags_of(struct demand_builder *builder, const struct recorded_pod *pod)
{
    return gang_tags_of(&builder->batch, pod->first->pod_labels, pod->first->pod_annotations);
}

bool is_placeholder(struct demand_builder *builder, const struct recorded_pod *pod)
{
    return pod->first && tags_of(builder, pod)->placeholder;
}

/* Pods that have no owner and name the same pod group form one workload. */
static uint32_t find_group(struct owners *owners, const struct recorded_pod *pod)
{
    sym group = tags_of(owners->builder, pod)->group;
    uint32_t index = map_index(&owners->latest, owner_key(owners->pod_group, pod->namespace, group));
    return group && index == NONE ? add_workload(owners, owners->pod_group, pod->namespace, group, NEVER)
                                  : index;
}

static uint32_t find_owner(struct owners *owners, const struct recorded_pod *pod)
{
    struct demand_builder *builder = owners->builder;
    if (!pod->first || is_placeholder(builder, pod) ||
        same(catalog_text(owners->catalog, pod->first->owner_kind), "Node"))
        return NONE;
    if (!pod->first->owner_kind)
        return find_group(owners, pod);
    sym deployment = pod->first->owner_kind == owners->kind_names[KIND_REPLICA_SET]
                         ? deployment_of(owners, pod->first)
                         : 0;
    sym kind = deployment ? owners->kind_names[KIND_DEPLOYMENT] : pod->first->owner_kind;
    sym name = deployment ? deployment : pod->first->owner_name;
    uint32_t index = map_index(&owners->latest, owner_key(kind, pod->namespace, name));
    if (index == NONE) {
        const struct version *body = map_pointer(&owners->submitted, owner_key(kind, pod->namespace, name));
        return add_workload(owners, kind, pod->namespace, name, body ? body->time : NEVER);
    }
    const struct workload_history *workload_histories = builder->workload_histories.at;
    while (workload_histories[index].previous != NONE &&
           workload_histories[index].versions.at[0]->received > pod->created)
        index = workload_histories[index].previous;
    return index;
}

/* A workload that is older than the input can be modelled only if the input shows all of its pods.  Otherwise
 * the controller would make the missing ones, and their waits would be fiction. */
static bool is_shown_whole(struct demand_builder *builder, const struct workload *workload,
                           const struct workload_history *workload_history)
{
    const struct trace *trace = builder->trace;
    const struct version *first = workload_history->versions.at[0];
    if (workload->kind == KIND_VOLCANO_JOB) {
        const char *phase =
            text_at(decode_json(builder->admission->decoder, first->write->body), "status.state.phase");
        return same(phase, "Pending") &&
               (workload_history->pods.len == 0 ||
                trace->history.pods.at[workload_history->pods.at[0]].created > workload->since);
    }
    /* The pods that have succeeded show how long the Job's remaining completions take. */
    if (workload->kind == KIND_JOB && workload_history->earlier_run_times.len)
        return trace->starts_at_snapshot && !phase_has_ended(first->write->phase) &&
               first->object->workload->completions > (int64_t)workload_history->earlier_run_times.len;
    if (workload_history->pods.len == 0)
        return !phase_has_ended(first->write->phase) && (trace->log_events == 0 || first->replicas == 0);
    if (workload->kind == KIND_JOB || workload->kind == KIND_DAEMON_SET)
        return workload->kind == KIND_DAEMON_SET && trace->log_events == 0;
    int32_t active = 0;
    EACH (index, workload_history->pods) {
        const struct recorded_pod *pod = &trace->history.pods.at[*index];
        active += pod->created <= workload->since && MIN(pod->deleted, pod->ended) > workload->since;
    }
    return active == first->replicas;
}

/* Any client can put an ownerReference on a pod.  If the workload always had 0 replicas, its controller did
 * not create the logged pods that name it. */
static bool is_owner_in_name_only(const struct trace *trace, const struct workload_history *workload_history)
{
    EACH (version, workload_history->versions)
        if ((*version)->replicas)
            return false;
    EACH (index, workload_history->pods)
        if (trace->history.pods.at[*index].created > workload_history->versions.at[0]->time)
            return true;
    return false;
}

static void decide_if_modelled(struct demand_builder *builder, struct workload *workload,
                               const struct workload_history *workload_history)
{
    struct trace *trace = builder->trace;
    const struct version *first = workload_history->versions.len ? workload_history->versions.at[0] : NULL;
    if (first)
        workload->since = first->found ? MAX(first->time, trace->snapshot) : first->time;
    bool sets_node_name = first && first->write->node && workload_history->pods.len;
    bool in_name_only =
        first && kind_is_workload(workload->kind) && is_owner_in_name_only(trace, workload_history);
    workload->modelled = first && !sets_node_name && !in_name_only &&
                         (!first->found || is_shown_whole(builder, workload, workload_history));
    workload->is_volcano_job = workload->modelled && workload->kind == KIND_VOLCANO_JOB;
    if (workload->modelled)
        return;
    workload->since = NEVER;
    if (workload_history->pods.len)
        workload->submitted =
            MIN(workload->submitted, MAX(0, trace->history.pods.at[workload_history->pods.at[0]].created));
    else
        workload->batch = false;
    if (workload->bare)
        return;
    struct full_name name = catalog_full_name(&trace->catalog, workload->namespace, workload->name);
    const char *why = (!kind_is_workload(workload->kind) && !first) || sets_node_name
                          ? ""
                          : ", as the input shows only some of their pods";
    if (workload_history->pods.len)
        notes_count(&trace->demand_notes, NOTE_GUESS, name.text,
                    "owners of kind %s are not modelled%s: their pods arrive at the recorded times, and an "
                    "evicted pod is replaced by a copy",
                    catalog_text(&trace->catalog, workload->kind_name),
                    in_name_only ? ", as they asked for no pods" : why);
    else if (first && kind_is_workload(workload->kind) && !phase_has_ended(first->write->phase) &&
             !workload_history->earlier_run_times.len)
        notes_add(&trace->demand_notes, NOTE_INCOMPLETE_INPUT, 1, name.text,
                  "workloads are older than the log and none of their pods is in the input, so their load is "
                  "missing; add `kubectl get pods -A -o yaml` to the input");
}

static void add_earlier_run_times(const struct owners *owners)
{
    struct demand_builder *builder = owners->builder;
    EACH (pod, builder->trace->history.earlier_pods) {
        const struct write *write = pod->write;
        uint32_t index =
            map_index(&owners->latest, owner_key(write->owner_kind, write->namespace, write->owner_name));
        if (index != NONE)
            vec_push(builder->workload_histories.at[index].earlier_run_times, pod->run_time);
    }
}

void demand_build_owners(struct demand_builder *builder)
{
    struct trace *trace = builder->trace;
    struct owners owners = { .builder = builder, .catalog = &trace->catalog };
    for (enum kind kind = 0; kind < KINDS; kind++)
        owners.kind_names[kind] = catalog_intern(owners.catalog, kind_qualified(kind).text);
    owners.pod_group = catalog_intern(owners.catalog, "PodGroup");
    EACH (version, trace->history.versions)
        add_version(&owners, version);
    for (uint32_t index = 0; index < trace->history.pods.len; index++) {
        struct recorded_pod *pod = &trace->history.pods.at[index];
        pod->workload = find_owner(&owners, pod);
        if (pod->workload != NONE)
            vec_push(builder->workload_histories.at[pod->workload].pods, index);
        if (is_placeholder(builder, pod))
            notes_add(&trace->demand_notes, NOTE_GUESS, 1,
                      catalog_full_name(owners.catalog, pod->namespace, pod->name).text,
                      "pods are YuniKorn's placeholders, so a replay leaves them out and only `-p recorded` "
                      "counts them");
        if (!pod->shape)
            notes_add(&trace->demand_notes, NOTE_INCOMPLETE_INPUT, 1,
                      catalog_full_name(owners.catalog, pod->namespace, pod->name).text,
                      "pods' specs are not in the input, so only `-p recorded` counts them; log pods at "
                      "level RequestResponse");
    }
    add_earlier_run_times(&owners);
    for (size_t index = 0; index < builder->workload_histories.len; index++)
        decide_if_modelled(builder, &trace->demand.workloads.at[index],
                           &builder->workload_histories.at[index]);
    map_release(&owners.latest);
    map_release(&owners.submitted);
}
