/* demand_owners.c - finds the workloads and their pods, and decides which controllers can be modelled */
#include "base/hash.h"
#include "base/text.h"
#include "format/bounds.h"
#include "input/demand/demand_builder.h"
#include "input/demand/operator_owners.h"
#include "input/objects/phases.h"

struct owners {
    struct demand_builder *builder;
    struct catalog *catalog;
    struct map latest; /* the index of the latest workload, by owner_key */
    /* The first version of each object whose kind has no modelled controller, by owner_key. */
    struct map submitted;
    sym kind_names[KINDS]; /* as "Kind.group", the form that a write's owner_kind has */
    sym pod_group;
    struct operator_owners operators;
    int64_t operator_pods; /* asked for so far */
    struct map
        has_child_workloads; /* by the name in the writes of an operator's object: see stands_for_children */
};

static uint64_t owner_key(sym kind_name, sym namespace, sym name)
{
    return hash_mix(kind_name, key_pair(namespace, name));
}

/* The kind whose controller a workload of this kind gets. */
static enum kind controller_for(enum kind kind)
{
    if (kind == KIND_OPERATOR_DEPLOYMENT)
        return KIND_DEPLOYMENT;
    if (kind == KIND_REPLICATION_CONTROLLER)
        return KIND_REPLICA_SET;
    return kind_makes_pods(kind) ? kind : KIND_OTHER;
}

static uint32_t add_workload(struct owners *owners, sym kind_name, sym namespace, sym name, usec submitted)
{
    struct demand *demand = &owners->builder->trace->demand;
    enum kind kind = kind_qualified_as(catalog_text(owners->catalog, kind_name));
    uint64_t key = owner_key(kind_name, namespace, name);
    uint32_t index = (uint32_t)demand->workloads.len;
    uint32_t previous = map_index(&owners->latest, key);
    vec_push(demand->workloads,
             (struct workload){
                 .kind = kind == KIND_OPERATOR_WORKLOAD ? KIND_OTHER : controller_for(kind),
                 .kind_name = kind_name,
                 .namespace = namespace,
                 .name = name,
                 .write_name = name,
                 .batch = kind == KIND_JOB || !kind_is_workload(kind),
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

/* Whether an operator's object is the workload of its children's pods.  A log shows how a service's
 * StatefulSets were scaled and updated, which is more than podsim could work out, so those stay workloads. */
static bool stands_for_children(const struct owners *owners, const struct version *top)
{
    return top->write->kind == KIND_OPERATOR_DEPLOYMENT || operated_by(top)->is_job ||
           top->write->source == SOURCE_MANIFEST || !owners->builder->trace->log_events;
}

/* The operator's object that is the workload in place of this object or its owner, or NULL. */
static const struct version *operator_for(struct owners *owners, const struct write *write)
{
    const struct version *top = operator_above(&owners->operators, write);
    if (!top || stands_for_children(owners, top))
        return top;
    enum kind child = write->kind == KIND_POD
                          ? kind_qualified_as(catalog_text(owners->catalog, write->owner_kind))
                          : write->kind;
    if (!kind_is_workload(child))
        return top;
    map_set(&owners->has_child_workloads, key_pair(top->write->namespace, top->write->name), 1);
    return NULL;
}

static sym group_name(const struct owners *owners, const struct version *version, uint32_t group)
{
    sym name = operator_object_name(owners->catalog, version->write);
    return operated_by(version)->is_grouped && group != NONE
               ? symbols_format(&owners->catalog->symbols, "%s-%u", catalog_text(owners->catalog, name),
                                group)
               : name;
}

static uint32_t add_operator(struct owners *owners, const struct version *version, uint32_t group)
{
    const struct operator_spec *operated = operated_by(version);
    uint32_t index = add_workload(owners, operated->kind, version->write->namespace,
                                  group_name(owners, version, group), version->time);
    struct workload *workload = &owners->builder->trace->demand.workloads.at[index];
    workload->kind = controller_for(version->write->kind);
    workload->batch = operated->is_job;
    workload->operated = operated;
    workload->write_name = version->write->name;
    owners->builder->workload_histories.at[index].group = group;
    return index;
}

/* Return false if the operators' workloads ask for too many pods with this one. */
static bool count_operator_pods(struct owners *owners, const struct version *version)
{
    owners->operator_pods++;
    EACH (role, operated_by(version)->roles)
        owners->operator_pods += (int64_t)role->replicas * role->completions;
    if (owners->operator_pods > MOST_COPIES)
        decode_fail(
            owners->builder->admission->decoder, "",
            "with %s, operators' workloads ask for over %d pods in all; lower replicas or podsim/count",
            catalog_text(owners->catalog, version->write->name), MOST_COPIES);
    return owners->operator_pods <= MOST_COPIES;
}

static void add_to_groups(struct owners *owners, const struct version *version)
{
    struct demand_builder *builder = owners->builder;
    const struct operator_spec *operated = operated_by(version);
    for (uint32_t group = 0; group == 0 || operated->is_grouped; group++) {
        uint32_t index = map_index(&owners->latest, owner_key(operated->kind, version->write->namespace,
                                                              group_name(owners, version, group)));
        bool exists = !version->gone && group < (uint32_t)operated->groups;
        bool is_own =
            index != NONE && builder->trace->demand.workloads.at[index].write_name == version->write->name;
        if (!exists && !is_own)
            return;
        if (!exists) {
            operator_ends(builder, index, version);
        } else if (!is_own || !operator_continues(builder, index, version)) {
            if (!count_operator_pods(owners, version))
                return;
            index = add_operator(owners, version, group);
            vec_push(builder->workload_histories.at[index].versions, version);
        }
    }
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
    if ((write->kind == KIND_REPLICA_SET && belongs_to_deployment(owners, write)) ||
        operator_for(owners, write))
        return;
    if (write->kind == KIND_OPERATOR_WORKLOAD) {
        add_to_groups(owners, version);
        return;
    }
    const struct operator_spec *operated = operated_by(version);
    sym name = operated ? group_name(owners, version, NONE) : write->name;
    uint32_t index =
        map_index(&owners->latest, owner_key(operated ? operated->kind : kind, write->namespace, name));
    const struct version *last =
        index == NONE ? NULL : vec_last(owners->builder->workload_histories.at[index].versions);
    /* A workload that is created again after an orphaning deletion adopts the old pods, so it stays the same
     * workload.  Jobs never do. */
    if (!last ||
        (last->gone && (!last->orphans || write->kind == KIND_JOB || write->kind == KIND_VOLCANO_JOB)))
        index = operated ? add_operator(owners, version, NONE)
                         : add_workload(owners, kind, write->namespace, name, version->time);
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
    if (!group && pod->shape)
        group = pod->shape->spec->pod_group;
    uint32_t index = map_index(&owners->latest, owner_key(owners->pod_group, pod->namespace, group));
    return group && index == NONE ? add_workload(owners, owners->pod_group, pod->namespace, group, NEVER)
                                  : index;
}

struct owner_name {
    sym kind, name;
};

static struct owner_name top_owner_of(struct owners *owners, const struct write *pod)
{
    const struct version *top = operator_for(owners, pod);
    if (top) {
        uint32_t group = operated_by(top)->is_grouped
                             ? operator_group_of(owners->catalog, operated_by(top), pod->pod_labels)
                             : NONE;
        return (struct owner_name){ operated_by(top)->kind,
                                    group_name(owners, top, group == NONE ? 0 : group) };
    }
    pod = pod_under_operator(&owners->operators, pod);
    sym deployment = pod->owner_kind == owners->kind_names[KIND_REPLICA_SET] ? deployment_of(owners, pod) : 0;
    return deployment ? (struct owner_name){ owners->kind_names[KIND_DEPLOYMENT], deployment }
                      : (struct owner_name){ pod->owner_kind, pod->owner_name };
}

/* Of the workloads of one name, return the one that existed when the pod was created. */
static uint32_t workload_at(const struct owners *owners, uint32_t index, enum source source, usec created)
{
    const struct workload_history *histories = owners->builder->workload_histories.at;
    for (; histories[index].previous != NONE; index = histories[index].previous) {
        const struct version *first = histories[index].versions.at[0];
        if (first->received <= created &&
            (source != SOURCE_SNAPSHOT || first->write->source != SOURCE_MANIFEST))
            break;
    }
    return index;
}

static uint32_t find_owner(struct owners *owners, const struct recorded_pod *pod)
{
    struct demand_builder *builder = owners->builder;
    if (!pod->first || is_placeholder(builder, pod) ||
        same(catalog_text(owners->catalog, pod->first->owner_kind), "Node"))
        return NONE;
    if (!pod->first->owner_kind)
        return find_group(owners, pod);
    struct owner_name owner = top_owner_of(owners, pod->first);
    sym kind = owner.kind;
    sym name = owner.name;
    uint32_t index = map_index(&owners->latest, owner_key(kind, pod->namespace, name));
    if (index == NONE) {
        const struct version *body = map_pointer(&owners->submitted, owner_key(kind, pod->namespace, name));
        return add_workload(owners, kind, pod->namespace, name, body ? body->time : NEVER);
    }
    return workload_at(owners, index, pod->source, pod->created);
}

/* Whether a snapshot has all the pods of a workload that is rolling out, scaling or short of quota.  If its
 * pods are being refused and the input has no quota, podsim cannot know how long that lasts. */
static bool is_in_transition(const struct trace *trace, const struct write *workload, int32_t shown)
{
    return trace->starts_at_snapshot && shown > 0 && shown == workload->status_replicas &&
           (!workload->reason || catalog_count(&trace->catalog, KIND_RESOURCE_QUOTA));
}

static bool has_all_replicas(const struct trace *trace, const struct workload *workload,
                             const struct workload_history *workload_history, int32_t replicas)
{
    int32_t active = 0;
    sym set = 0;
    EACH (index, workload_history->pods) {
        const struct recorded_pod *pod = &trace->history.pods.at[*index];
        /* An operator may hold a rollout half done for as long as it likes. */
        if (workload->operated && pod->created <= workload->since && pod->deleted > workload->since) {
            if (set && set != pod->first->owner_name)
                return false;
            set = pod->first->owner_name;
        }
        active += pod->created <= workload->since && MIN(pod->deleted, pod->ended) > workload->since;
    }
    return active == replicas || is_in_transition(trace, workload_history->versions.at[0]->write, active);
}

/* So it is with a Job that Kueue has just evicted, and that will run again. */
static bool has_only_leaving_pods(const struct trace *trace, const struct workload *workload,
                                  const struct workload_history *workload_history)
{
    EACH (index, workload_history->pods)
        if (MIN(trace->history.pods.at[*index].deleted, trace->history.pods.at[*index].ended) >
            workload->since)
            return false;
    return true;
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
    if (workload->kind == KIND_DAEMON_SET)
        return trace->log_events == 0;
    if (workload->kind != KIND_JOB)
        return has_all_replicas(trace, workload, workload_history, first->replicas);
    int32_t completions = first->object->workload->completions;
    if (!trace->starts_at_snapshot || phase_has_ended(first->write->phase))
        return false;
    if (first->object->workload->paused)
        return has_only_leaving_pods(trace, workload, workload_history);
    return has_all_replicas(trace, workload, workload_history,
                            completions < 0 ? first->replicas : MIN(first->replicas, completions));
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

void note_managed_elsewhere(struct trace *trace, sym namespace, sym job, sym manager)
{
    struct full_name name = catalog_full_name(&trace->catalog, namespace, job);
    if (same(catalog_text(&trace->catalog, manager), "kueue.x-k8s.io/multikueue"))
        notes_add(
            &trace->demand_notes, NOTE_WARNING, 1, name.text,
            "jobs are managed by MultiKueue, so they run on another cluster and have no pods in this one");
    else
        notes_add(&trace->demand_notes, NOTE_INCOMPLETE_INPUT, 1, name.text,
                  "jobs name a controller in spec.managedBy that podsim does not know, so they get no pods; "
                  "remove that field to have podsim run them");
}

/* A Job or an operator's job can name another controller, such as MultiKueue's, which runs it elsewhere. */
static bool is_managed_elsewhere(struct trace *trace, struct workload *workload,
                                 const struct workload_history *workload_history)
{
    const struct version *first = workload_history->versions.len ? workload_history->versions.at[0] : NULL;
    sym manager = first && workload->kind != KIND_VOLCANO_JOB ? first->object->workload->managed_by : 0;
    workload->managed_elsewhere = manager;
    if (!manager || workload_history->pods.len || phase_has_ended(first->write->phase))
        return manager;
    note_managed_elsewhere(trace, workload->namespace, workload->name, manager);
    return true;
}

static void note_unmodelled(struct trace *trace, const struct workload *workload,
                            const struct workload_history *workload_history, bool in_name_only)
{
    const struct version *first = workload_history->versions.len ? workload_history->versions.at[0] : NULL;
    struct full_name name = catalog_full_name(&trace->catalog, workload->namespace, workload->name);
    bool is_partly_shown = first ? !first->write->node && !workload->operated && !workload->managed_elsewhere
                                 : kind_is_workload(workload->kind);
    const char *why = is_partly_shown ? ", as the input shows only some of their pods" : "";
    if (first && first->found && workload->kind == KIND_VOLCANO_JOB)
        why = ", as they had started before the input";
    if (workload_history->pods.len)
        notes_count(&trace->demand_notes, NOTE_GUESS, name.text,
                    "owners of kind %s are not modelled%s: their pods arrive at the recorded times, and an "
                    "evicted pod is replaced by a copy",
                    catalog_text(&trace->catalog, workload->kind_name),
                    in_name_only ? ", as they asked for no pods" : why);
    else if (first && first->found && workload->kind != KIND_VOLCANO_JOB &&
             !phase_has_ended(first->write->phase) && !workload_history->earlier_run_times.len &&
             !workload_history->earlier_pods.len)
        notes_add(&trace->demand_notes, NOTE_INCOMPLETE_INPUT, 1, name.text,
                  "workloads are older than the log and none of their pods is in the input, so their load is "
                  "missing; add `kubectl get pods -A -o yaml` to the input");
}

static bool can_be_modelled(struct demand_builder *builder, struct workload *workload,
                            const struct workload_history *workload_history)
{
    if (workload->kind == KIND_OPERATOR_WORKLOAD)
        return operator_can_be_modelled(builder, (uint32_t)(workload - builder->trace->demand.workloads.at));
    /* Only a modelled controller can roll out a manifest that is applied to a snapshot. */
    bool has_manifest = builder->trace->starts_at_snapshot && workload->kind != KIND_JOB &&
                        vec_last(workload_history->versions)->write->source == SOURCE_MANIFEST &&
                        !vec_last(workload_history->versions)->gone;
    return !workload_history->versions.at[0]->found || has_manifest ||
           is_shown_whole(builder, workload, workload_history);
}

static void decide_if_modelled(const struct owners *owners, struct workload *workload,
                               const struct workload_history *workload_history)
{
    struct demand_builder *builder = owners->builder;
    struct trace *trace = builder->trace;
    const struct version *first = workload_history->versions.len ? workload_history->versions.at[0] : NULL;
    if (first)
        workload->since = first->found ? MAX(first->time, trace->snapshot) : first->time;
    bool sets_node_name = first && first->write->node && workload_history->pods.len;
    bool in_name_only =
        first && kind_is_workload(workload->kind) && is_owner_in_name_only(trace, workload_history);
    bool is_left_to_others =
        is_managed_elsewhere(trace, workload, workload_history) ||
        (workload->operated &&
         map_get(&owners->has_child_workloads, key_pair(workload->namespace, workload->write_name)));
    workload->modelled = first && !sets_node_name && !in_name_only && !is_left_to_others &&
                         can_be_modelled(builder, workload, workload_history);
    workload->is_volcano_job = workload->modelled && workload->kind == KIND_VOLCANO_JOB;
    if (workload->modelled)
        return;
    workload->since = NEVER;
    if (workload_history->pods.len)
        workload->submitted =
            MIN(workload->submitted, MAX(0, trace->history.pods.at[workload_history->pods.at[0]].created));
    else
        workload->batch = false;
    if (!workload->bare && (workload_history->pods.len || !is_left_to_others))
        note_unmodelled(trace, workload, workload_history, in_name_only);
}

static void add_earlier_run_times(struct owners *owners)
{
    struct demand_builder *builder = owners->builder;
    EACH (pod, builder->trace->history.earlier_pods) {
        const struct write *write = pod->write;
        bool is_operators = operator_for(owners, write);
        struct owner_name owner = is_operators ? top_owner_of(owners, write)
                                               : (struct owner_name){ write->owner_kind, write->owner_name };
        uint32_t index = map_index(&owners->latest, owner_key(owner.kind, write->namespace, owner.name));
        if (index != NONE && is_operators)
            vec_push(
                builder->workload_histories.at[workload_at(owners, index, write->source, -1)].earlier_pods,
                pod);
        else if (index != NONE)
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
    operator_owners_init(&owners.operators, trace);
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
        decide_if_modelled(&owners, &trace->demand.workloads.at[index],
                           &builder->workload_histories.at[index]);
    operator_owners_release(&owners.operators);
    map_release(&owners.has_child_workloads);
    map_release(&owners.latest);
    map_release(&owners.submitted);
}
