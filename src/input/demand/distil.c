/* distil.c - demand from history: the order of the steps, and the objects that pass through unchanged */
#include "input/demand/distil.h"

static void distil_objects(struct trace *trace)
{
    EACH (version, trace->history.versions) {
        enum kind kind = version->object->kind;
        if (kind == KIND_NODE || kind == KIND_NAMESPACE || kind == KIND_SERVICE || kind == KIND_BUDGET)
            demand_add_step(&trace->demand, (struct step){ .time = version->time,
                                                           .type = version->gone ? STEP_DROP : STEP_PUT,
                                                           .object = version->object });
    }
}

static void distil_updates(struct distiller *distiller)
{
    struct trace *trace = distiller->trace;
    EACH (event, trace->history.events)
        if (event->type == POD_UPDATED && distiller->task_of[event->pod] != NONE)
            demand_add_step(
                &trace->demand,
                (struct step){ .time = MAX(event->time, trace->history.pods.at[event->pod].created),
                               .type = STEP_UPDATE,
                               .subject = distiller->task_of[event->pod],
                               .shape = event->shape });
}

static void warn_of_unmodelled(struct trace *trace, sym name, const struct shape *shape)
{
    if (shape && shape->spec->unmodelled)
        notes_count(&trace->demand_notes, NOTE_WARNING,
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
                &trace->demand_notes, NOTE_WARNING, 1, catalog_node_name(&trace->catalog, task->node),
                "pods are on a node that is not in the input; give `kubectl get nodes -o yaml` beside it");
    }
    EACH (workload, trace->demand.workloads)
        EACH (revision, workload->revisions)
            if (revision->tasks.len == 0)
                warn_of_unmodelled(trace, workload->name, revision->shape);
    map_release(&nodes);
}

void distil_demand(struct admission *admission, const struct places *places)
{
    struct trace *trace = admission->trace;
    size_t pods = trace->history.pods.len;
    struct distiller distiller = { .trace = trace,
                                   .admission = admission,
                                   .places = places,
                                   .task_of = NEW(uint32_t, pods),
                                   .revision_of = NEW(uint32_t, pods) };
    memset(distiller.task_of, 0xff, pods * sizeof(uint32_t));
    batch_objects_init(&distiller.batch, trace, admission->decoder);
    distil_objects(trace);
    distil_cordons(trace);
    distil_owners(&distiller);

    index_vec ownerless = { 0 };
    for (uint32_t pod = 0; pod < pods; pod++)
        if (trace->history.pods.at[pod].workload == NONE && trace->history.pods.at[pod].shape &&
            !is_placeholder(&distiller, &trace->history.pods.at[pod]))
            vec_push(ownerless, pod);
    distil_tasks(&distiller, NONE, &ownerless);
    vec_release(ownerless);
    for (uint32_t workload = 0; workload < distiller.dossiers.len; workload++) {
        struct dossier *dossier = &distiller.dossiers.at[workload];
        bool roster = trace->demand.workloads.at[workload].roster;
        if (trace->demand.workloads.at[workload].modelled)
            (roster ? distil_roles : distil_revisions)(&distiller, workload);
        distil_tasks(&distiller, workload, &dossier->pods);
        if (roster)
            distil_roster(&distiller, workload);
    }
    distil_updates(&distiller);
    distil_gangs(&distiller);
    EACH (drain, trace->history.drains)
        demand_add_step(&trace->demand,
                        (struct step){ .time = drain->time, .type = STEP_DRAIN, .subject = drain->node });
    demand_sort_steps(&trace->demand);
    distil_autoscaling(trace);
    distil_claims(trace);
    add_warnings(trace);
    EACH (dossier, distiller.dossiers) {
        vec_release(dossier->versions);
        vec_release(dossier->pods);
    }
    batch_objects_release(&distiller.batch);
    vec_release(distiller.dossiers);
    free(distiller.task_of);
    free(distiller.revision_of);
}
