#include "input/demand/demand_build.h"

#include "input/demand/demand_builder.h"
#include "input/demand/devices/demand_devices.h"
#include "model/quota.h"

/* A log has a new version of a ResourceQuota for each change in its usage. */
static bool changes_only_usage(struct map *quota_digests, const struct version *version)
{
    if (version->object->kind != KIND_RESOURCE_QUOTA)
        return false;
    int64_t digest = version->gone ? 0 : (int64_t)quota_spec_of(version->object)->digest;
    bool is_same = map_get(quota_digests, version->object->id) == digest;
    map_set(quota_digests, version->object->id, digest);
    return is_same;
}

static void demand_build_objects(struct trace *trace)
{
    struct map quota_digests = { 0 };
    EACH (version, trace->history.versions) {
        if (kind_has(version->object->kind, KIND_IN_VIEW) && !changes_only_usage(&quota_digests, version))
            demand_add_step(&trace->demand, (struct step){ .time = version->time,
                                                           .type = version->gone ? STEP_DROP : STEP_PUT,
                                                           .object = version->object });
    }
    map_release(&quota_digests);
}

static void demand_build_updates(struct demand_builder *builder)
{
    struct trace *trace = builder->trace;
    EACH (event, trace->history.events)
        if (event->type == POD_UPDATED && builder->task_of[event->pod] != NONE)
            demand_add_step(
                &trace->demand,
                (struct step){ .time = MAX(event->time, trace->history.pods.at[event->pod].created),
                               .type = STEP_UPDATE,
                               .subject = builder->task_of[event->pod],
                               .shape = event->shape });
}

static void warn_of_unmodelled(struct trace *trace, sym name, const struct shape *shape)
{
    if (shape && shape->spec->unmodelled)
        notes_count(&trace->demand_notes, shape->spec->unmodelled_note,
                    catalog_full_name(&trace->catalog, shape->namespace, name).text,
                    "pods or templates use %s, which podsim does not model", shape->spec->unmodelled);
}

static void add_warnings(struct trace *trace)
{
    struct map nodes = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE)
            map_set(&nodes, version->object->id, 1);
    EACH (task, trace->demand.tasks) {
        warn_of_unmodelled(trace, task->name, task->shape);
        if (task->node != NONE && !map_get(&nodes, task->node))
            notes_add(
                &trace->demand_notes, NOTE_MISSING_OBJECT, 1, catalog_node_name(&trace->catalog, task->node),
                "pods are on a node that is not in the input; add `kubectl get nodes -o yaml` to the input");
    }
    EACH (workload, trace->demand.workloads)
        EACH (revision, workload->revisions)
            if (revision->tasks.len == 0)
                warn_of_unmodelled(trace, workload->name, revision->shape);
    map_release(&nodes);
}

static void demand_build_workload(struct demand_builder *builder, uint32_t index)
{
    const struct workload *workload = &builder->trace->demand.workloads.at[index];
    if (workload->kind == KIND_OPERATOR_WORKLOAD) {
        demand_build_operator(builder, index);
        return;
    }
    if (workload->modelled)
        (workload->is_volcano_job ? demand_build_roles : demand_build_revisions)(builder, index);
    demand_build_tasks(builder, index, &builder->workload_histories.at[index].pods);
    if (workload->is_volcano_job)
        demand_build_volcano_job(builder, index);
}

void demand_build(struct admission *admission, const struct places *places, usec until)
{
    struct trace *trace = admission->trace;
    size_t pods = trace->history.pods.len;
    struct demand_builder builder = { .trace = trace,
                                      .admission = admission,
                                      .places = places,
                                      .until = until,
                                      .task_of = NEW(uint32_t, pods),
                                      .revision_of = NEW(uint32_t, pods) };
    memset(builder.task_of, 0xff, pods * sizeof(uint32_t));
    batch_objects_init(&builder.batch, trace, admission->decoder);
    demand_build_objects(trace);
    demand_build_cordons(trace);
    demand_build_owners(&builder);
    demand_link_cron_jobs(&builder);
    demand_find_pod_autoscalers(&builder);

    index_vec ownerless = { 0 };
    for (uint32_t pod = 0; pod < pods; pod++)
        if (trace->history.pods.at[pod].workload == NONE && trace->history.pods.at[pod].shape &&
            !is_placeholder(&builder, &trace->history.pods.at[pod]))
            vec_push(ownerless, pod);
    demand_build_tasks(&builder, NONE, &ownerless);
    vec_release(ownerless);
    for (uint32_t workload = 0; workload < builder.workload_histories.len; workload++)
        demand_build_workload(&builder, workload);
    demand_build_cron_jobs(&builder);
    demand_build_updates(&builder);
    demand_build_gangs(&builder);
    demand_build_delays(&builder);
    demand_build_admission(&builder);
    demand_build_pdbs(trace);
    demand_build_outages(trace);
    EACH (drain, trace->history.drains)
        demand_add_step(&trace->demand,
                        (struct step){ .time = drain->time, .type = STEP_DRAIN, .subject = drain->node });
    demand_build_devices(trace, admission->decoder);
    demand_sort_steps(&trace->demand);
    demand_build_autoscaling(trace);
    demand_build_pod_autoscalers(&builder);
    demand_build_pvcs(trace);
    add_warnings(trace);
    EACH (workload_history, builder.workload_histories) {
        vec_release(workload_history->versions);
        vec_release(workload_history->pods);
        vec_release(workload_history->earlier_run_times);
        vec_release(workload_history->earlier_pods);
    }
    map_release(&builder.autoscaled_sizes);
    selected_labels_release(&builder.selected_labels);
    batch_objects_release(&builder.batch);
    vec_release(builder.workload_histories);
    free(builder.task_of);
    free(builder.revision_of);
}
