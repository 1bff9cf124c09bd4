#include "analysis/capacity/desired_pods.h"

#include "analysis/capacity/desired_storage.h"
#include "decode/kinds/storage/pod_volumes.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"
#include "input/history/admission.h"

/* Add the pods that a role has at one time.  Those with the same shape become one entry. */
static void add_role(const struct trace *trace, const struct revision *role, int32_t count,
                     struct desired_pods wanted, desired_pods_list *list)
{
    size_t first = list->len;
    wanted.count = 1;
    for (size_t i = 0; i < (size_t)count; i++) {
        wanted.shape = i < role->tasks.len ? trace->demand.tasks.at[role->tasks.at[i]].shape : role->shape;
        if (list->len > first && vec_last(*list).shape == wanted.shape)
            vec_last(*list).count++;
        else
            vec_push(*list, wanted);
    }
}

static void add_workload(const struct trace *trace, const struct step *step, desired_pods_list *list)
{
    const struct workload *workload = &trace->demand.workloads.at[step->subject];
    const struct workload_spec *spec = step->workload.spec;
    const struct revision *current = &workload->revisions.at[step->workload.revision];
    struct desired_pods wanted = { .workload = step->subject,
                                   .namespace = workload->namespace,
                                   .name = workload->name,
                                   .shape = current->shape,
                                   .count = step->workload.replicas,
                                   .on_every_node = workload->kind == KIND_DAEMON_SET,
                                   .suspended =
                                       (workload->batch && spec->paused) || workload->cron_run.is_foreseen };
    if (workload->kind == KIND_OPERATOR_WORKLOAD) {
        wanted.suspended = spec->paused;
        for (size_t role = 0; role < workload->revisions.len; role++)
            add_role(trace, &workload->revisions.at[role], spec->operated->roles.at[role].pods, wanted, list);
    } else if (workload->is_volcano_job) {
        EACH (role, workload->revisions) {
            wanted.shape = role->shape;
            wanted.count = role->role.replicas;
            vec_push(*list, wanted);
        }
    } else if (workload->kind == KIND_STATEFUL_SET) {
        wanted.count = 1;
        for (int32_t i = 0; i < step->workload.replicas; i++) {
            wanted.shape = current->by_ordinal.at[spec->first_ordinal + i];
            vec_push(*list, wanted);
        }
    } else {
        if (workload->kind == KIND_JOB && spec->completions >= 0)
            wanted.count = MIN(wanted.count, spec->completions);
        vec_push(*list, wanted);
    }
}

/* Of a CronJob's Jobs, only the first counts, and any that are due while it still runs.  `first_ends` has
 * that time by CronJob. */
static bool comes_later(const struct workload *workload, struct map *first_ends)
{
    const struct cron_run *run = &workload->cron_run;
    if (!run->is_foreseen)
        return false;
    if (map_get(first_ends, run->cron_job))
        return workload->submitted + 1 >= map_get(first_ends, run->cron_job);
    usec run_time = workload->revisions.at[0].run_time;
    bool may_overlap = run->concurrency == CONCURRENCY_ALLOW && run_time != NEVER;
    map_set(first_ends, run->cron_job, workload->submitted + (may_overlap ? run_time : 0) + 1);
    return false;
}

/* The minReplicas of the autoscalers that exist at `time`, by hpa_target_key. */
static struct map least_replicas_at(const struct trace *trace, usec time)
{
    struct map least = { 0 };
    EACH (version, trace->history.versions) {
        if (version->object->kind != KIND_HPA || version->time > time)
            continue;
        const struct hpa_spec *spec = version->object->decoded;
        map_set(&least, hpa_target_key(&trace->catalog, version->object),
                version->gone ? 0 : MIN(spec->least, MOST_REPLICAS));
    }
    return least;
}

/* An autoscaler raises any replicas but 0 to its minimum. */
static struct step with_least_replicas(const struct trace *trace, struct step step,
                                       const struct map *least_replicas)
{
    const struct workload *workload = &trace->demand.workloads.at[step.subject];
    int64_t least = map_get(least_replicas, hpa_workload_key(&trace->catalog, workload));
    if (workload->kind == KIND_STATEFUL_SET)
        least = MIN(least, (int64_t)workload->revisions.at[step.workload.revision].by_ordinal.len -
                               step.workload.spec->first_ordinal);
    if (step.workload.replicas)
        step.workload.replicas = (int32_t)MAX(step.workload.replicas, least);
    return step;
}

desired_pods_list desired_pods_of_workloads(const struct trace *trace, usec time)
{
    const struct demand *demand = &trace->demand;
    const struct step **latest = NEW(const struct step *, demand->workloads.len);
    desired_pods_list list = { 0 };
    struct map first_ends = { 0 };
    struct map least_replicas = least_replicas_at(trace, time);
    EACH (step, demand->steps)
        if (step->time <= time && (step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE))
            latest[step->subject] = step->type == STEP_WORKLOAD ? step : NULL;
    for (size_t workload = 0; workload < demand->workloads.len; workload++) {
        if (!latest[workload] || comes_later(&demand->workloads.at[workload], &first_ends))
            continue;
        struct step step = with_least_replicas(trace, *latest[workload], &least_replicas);
        add_workload(trace, &step, &list);
    }
    EACH (wanted, list)
        wanted->forbidden = demand_forbidden_spec(&trace->demand, wanted->shape);
    map_release(&first_ends);
    map_release(&least_replicas);
    free(latest);
    return list;
}

void desired_pods_add_bare(const struct trace *trace, desired_pods_list *list)
{
    EACH (pod, trace->history.pods) {
        const struct workload *owner =
            pod->workload == NONE ? NULL : &trace->demand.workloads.at[pod->workload];
        if (!pod->shape || (owner && owner->modelled))
            continue;
        /* Only a manifest's nodeName is a constraint.  In a pod exported from a cluster, it only shows where
         * the pod happened to run. */
        vec_push(*list,
                 (struct desired_pods){ .workload = pod->workload,
                                        .namespace = pod->namespace,
                                        .name = owner ? owner->name : pod->name,
                                        .shape = pod->shape,
                                        .count = 1,
                                        .node = pod->source == SOURCE_MANIFEST ? pod->first->node : 0 });
    }
}

static sym restate(const struct trace *from, struct trace *into, sym symbol)
{
    return catalog_intern(&into->catalog, catalog_text(&from->catalog, symbol));
}

/* A further copy gets its own claim wherever the manifests make a claim for one pod. */
static void set_copy_shapes(desired_pods_list *list, const struct map *claims, struct decoder *decoder)
{
    struct map users = { 0 };
    struct map own = { 0 };
    EACH (wanted, *list)
        EACH (id, wanted->shape->pvcs)
            map_add(&users, *id, wanted->on_every_node ? 2 : wanted->count);
    EACH (slot, users)
        if (slot->value == 1)
            map_set(&own, slot->key, map_get(claims, slot->key));
    EACH (wanted, *list)
        wanted->copy_shape = shape_with_own_claims(decoder, wanted->shape, &own);
    map_release(&users);
    map_release(&own);
}

int desired_pods_convert(desired_pods_list *list, const struct trace *from, struct trace *into,
                         struct error *err)
{
    struct decoder decoder;
    struct admission admission;
    decoder_init(&decoder, &into->catalog, err);
    admission_init(&admission, into, &decoder);
    EACH (version, from->history.versions)
        if (version->object->kind == KIND_PRIORITY_CLASS)
            map_set_pointer(&admission.classes, restate(from, into, version->object->name),
                            version->object->priority_class);
    EACH (wanted, *list) {
        const struct shape *shape = wanted->shape;
        struct shape_parts parts = { .namespace = restate(from, into, shape->namespace) };
        parts.labels = restate(from, into, shape->labels->text);
        parts.spec = restate(from, into, shape->spec->text);
        parts.owner_selector = restate(from, into, shape->owner_selector_text);
        wanted->shape = admit(&admission, parts);
        const struct forbidden_spec *own = demand_forbidden_spec(&from->demand, shape);
        wanted->forbidden = demand_forbidden_spec(&into->demand, wanted->shape);
        if (own) {
            struct forbidden_spec restated = { restate(from, into, own->limit_range),
                                               restate(from, into, own->reason) };
            wanted->forbidden = arena_copy(&into->catalog.arena, &restated, sizeof restated);
        }
        wanted->namespace = restate(from, into, wanted->namespace);
        wanted->name = restate(from, into, wanted->name);
        wanted->node = restate(from, into, wanted->node);
        if (wanted->node)
            catalog_id(&into->catalog, KIND_NODE, 0, wanted->node);
    }
    struct map claims = desired_storage_convert(from, into, &decoder);
    set_copy_shapes(list, &claims, &decoder);
    map_release(&claims);
    admission_release(&admission);
    decoder_release(&decoder);
    return decoder.failed ? -1 : 0;
}
