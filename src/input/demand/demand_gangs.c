/* demand_gangs.c - assigns each task and each revision to a gang, and divides the gangs into parts
 *
 * If a pod names a pod group, that group is its gang, so one gang can span several workloads.  Otherwise each
 * workload is a gang. */
#include "base/hash.h"
#include "input/demand/demand_builder.h"

struct grouping {
    struct demand_builder *builder;
    struct demand *demand;
    VEC(struct gang_draft) drafts; /* by gang */
    struct map groups;             /* gang indices, by source, namespace and name */
    struct map parts;              /* part indices, by gang, role, priority, requests and node rules */
};

static const struct write *body_of(const struct grouping *grouping, uint32_t workload)
{
    const struct workload_history *workload_history =
        workload == NONE ? NULL : &grouping->builder->workload_histories.at[workload];
    return workload_history && workload_history->versions.len ? workload_history->versions.at[0]->write
                                                              : NULL;
}

/* Return Kueue's Workload object for the workload or for its owner, such as a JobSet.  Return NULL if there
 * is none. */
static const struct version *kueue_workload(const struct grouping *grouping, uint32_t index)
{
    const struct batch_objects *batch = &grouping->builder->batch;
    const struct workload *workload = &grouping->demand->workloads.at[index];
    const struct write *body = body_of(grouping, index);
    const struct version *own =
        kueue_workload_of(batch, workload->kind_name, workload->namespace, workload->name);
    return own || !body ? own : kueue_workload_of(batch, body->owner_kind, body->namespace, body->owner_name);
}

static uint32_t add_gang(struct grouping *grouping, struct gang gang)
{
    struct demand_builder *builder = grouping->builder;
    const struct write *body = body_of(grouping, gang.workload);
    if (gang.workload != NONE) {
        gang.batch = grouping->demand->workloads.at[gang.workload].batch;
        gang.submitted = grouping->demand->workloads.at[gang.workload].submitted;
    }
    vec_push(grouping->demand->gangs, gang);
    vec_push(grouping->drafts,
             (struct gang_draft){
                 .owner = body,
                 .declaration = body,
                 .owner_tags =
                     gang_tags_of(&builder->batch, body ? body->labels : 0, body ? body->annotations : 0),
                 .admission = gang.workload == NONE ? NULL : kueue_workload(grouping, gang.workload) });
    return (uint32_t)grouping->demand->gangs.len - 1;
}

static uint32_t find_gang(struct grouping *grouping, struct gang gang, uint64_t key)
{
    if (map_index(&grouping->groups, key) == NONE)
        map_set_index(&grouping->groups, key, add_gang(grouping, gang));
    return map_index(&grouping->groups, key);
}

static uint32_t gang_of(struct grouping *grouping, uint32_t index, const struct gang_tags *tags)
{
    struct workload *workload = &grouping->demand->workloads.at[index];
    const struct write *body = body_of(grouping, index);
    const struct version *admission = kueue_workload(grouping, index);
    struct gang gang = { .namespace = workload->namespace, .name = workload->name, .workload = index };
    uint64_t key = hash_mix(GANG_PLAIN, index);
    if (body && body->kind == KIND_VOLCANO_JOB) {
        gang.source = GANG_VOLCANO_JOB;
    } else if (tags->group) {
        gang.source = tags->source;
        gang.name = tags->group;
        key = hash_mix(gang.source, key_pair(gang.namespace, gang.name));
    } else if (admission) {
        gang.name = admission->write->owner_name;
        key = hash_mix(GANG_KUEUE, (uint64_t)(admission - grouping->builder->trace->history.versions.at));
        key = gang.name == workload->name ? hash_mix(key, index) : key;
    } else {
        gang.source = tags->source == GANG_YUNIKORN ? GANG_YUNIKORN : GANG_PLAIN;
    }
    uint32_t id = find_gang(grouping, gang, key);
    if (workload->gang == NONE)
        workload->gang = id;
    return id;
}

static bool is_operated(const struct grouping *grouping, uint32_t gang)
{
    uint32_t workload = grouping->demand->gangs.at[gang].workload;
    return workload != NONE && grouping->demand->workloads.at[workload].modelled &&
           grouping->demand->workloads.at[workload].kind == KIND_OPERATOR_WORKLOAD;
}

static struct membership join(struct grouping *grouping, uint32_t gang, const struct shape *shape,
                              const struct gang_tags *tags, int32_t count)
{
    struct gang_draft *draft = vec_address(grouping->drafts, gang);
    struct gang_part part = { .role = tags->role,
                              .shape = shape,
                              .priority = tags->has_task_priority ? tags->task_priority : shape->priority,
                              .preemptable = !tags->unpreemptable,
                              .topology = tags->topology };
    uint64_t key =
        hash_mix(hash_mix(key_pair(gang, part.role), key_pair((uint32_t)part.priority, part.preemptable)),
                 key_pair(shape->spec->requests->id, shape->spec->node_rules->id));
    if (tags->kueue.unmodelled)
        grouping->demand->gangs.at[gang].kueue.unmodelled = tags->kueue.unmodelled;
    if (part.topology.mode) /* the roles of an operator's job differ in their labels, and are placed apart */
        key = hash_mix(key,
                       key_pair(part.topology.level, is_operated(grouping, gang) ? shape->labels->text : 0));
    if (map_index(&grouping->parts, key) == NONE) {
        map_set_index(&grouping->parts, key, draft->parts.len);
        vec_push(draft->parts, part);
    }
    if (!draft->pod_tags || (tags->task_groups && !draft->pod_tags->task_groups))
        draft->pod_tags = tags;
    uint32_t index = map_index(&grouping->parts, key);
    vec_address(draft->parts, index)->count += count;
    return (struct membership){ gang, index };
}

/* The most pods that a modelled workload runs at one time, not counting a rollout's surge. */
static int32_t most_pods_at_once(const struct workload_history *workload_history)
{
    int32_t width = 0;
    EACH (version, workload_history->versions) {
        const struct workload_spec *spec = (*version)->object->workload;
        bool is_capped = (*version)->object->kind == KIND_JOB && spec->completions >= 0;
        width = MAX(width, is_capped ? MIN((*version)->replicas, spec->completions) : (*version)->replicas);
    }
    return width;
}

static void join_templates(struct grouping *grouping, uint32_t index)
{
    struct demand_builder *builder = grouping->builder;
    struct workload *workload = &grouping->demand->workloads.at[index];
    EACH (revision, workload->revisions) {
        if (!revision->shape ||
            (workload->kind == KIND_OPERATOR_WORKLOAD && revision->role.tasks == 0 && workload->size))
            continue;
        const struct gang_tags *tags =
            gang_tags_of(&builder->batch, revision->shape->labels->text, revision->annotations);
        bool first = workload->gang == NONE;
        uint32_t gang = first ? gang_of(grouping, index, tags) : workload->gang;
        int32_t count = first && !workload->is_volcano_job
                            ? most_pods_at_once(&builder->workload_histories.at[index])
                            : 0;
        if (workload->kind == KIND_OPERATOR_WORKLOAD)
            count = revision->role.replicas;
        revision->part = join(grouping, gang, revision->shape, tags, count).part;
    }
}

static void join_task(struct grouping *grouping, struct task *task)
{
    const struct gang_tags *tags =
        gang_tags_of(&grouping->builder->batch, task->shape->labels->text, task->annotations);
    if (task->workload == NONE) {
        struct gang gang = { .namespace = task->shape->namespace,
                             .name = task->name,
                             .workload = NONE,
                             .submitted = MAX(task->created, 0) };
        task->member = join(grouping, add_gang(grouping, gang), task->shape, tags, 1);
        return;
    }
    const struct workload *workload = &grouping->demand->workloads.at[task->workload];
    uint32_t gang = workload->modelled ? workload->gang : gang_of(grouping, task->workload, tags);
    task->member = join(grouping, gang, task->shape, tags,
                        workload->modelled ? workload->is_volcano_job : task->created_up_front);
    grouping->drafts.at[gang].already_running |= task->node != NONE && task->created < 0;
}

static void link_pod(struct grouping *grouping, struct recorded_pod *pod, uint32_t task)
{
    pod->task = task;
    if (task == NONE)
        return;
    struct gang_draft *draft = vec_address(grouping->drafts, grouping->demand->tasks.at[task].member.gang);
    if (!draft->declaration)
        draft->declaration = pod->first;
}

void demand_build_gangs(struct demand_builder *builder)
{
    struct trace *trace = builder->trace;
    struct grouping grouping = { .builder = builder, .demand = &trace->demand };
    catalog_intern(&trace->catalog, "default"); /* the queue of gangs that name none */
    remove_kueue_selectors(builder);
    for (uint32_t workload = 0; workload < trace->demand.workloads.len; workload++)
        join_templates(&grouping, workload);
    EACH (task, trace->demand.tasks)
        join_task(&grouping, task);
    EACH (pod, trace->history.pods)
        link_pod(&grouping, pod, builder->task_of[pod - trace->history.pods.at]);
    EACH (draft, grouping.drafts)
        read_gang_spec(builder, &trace->demand.gangs.at[draft - grouping.drafts.at], draft);
    undo_kueue_admissions(builder, grouping.drafts.at);
    measure_gang_run_times(trace);
    EACH (workload, trace->demand.workloads) /* a service has no work that could wait for all its pods */
        if (workload->operated && !workload->batch && workload->gang != NONE)
            trace->demand.gangs.at[workload->gang].independent = true;
    vec_release(grouping.drafts);
    map_release(&grouping.groups);
    map_release(&grouping.parts);
}
