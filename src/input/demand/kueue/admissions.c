/* admissions.c - reads what jobs ask of Kueue, and removes the recorded Kueue's decisions from the demand
 *
 * Kueue suspends Jobs, gates pods, adds a ResourceFlavor's node selector, and chooses when to admit a
 * workload.  All of these are outcomes, which a replay decides again. */
#include "base/text.h"
#include "input/demand/demand_builder.h"
#include "input/demand/operator_owners.h"

struct undo_state {
    struct demand_builder *builder;
    struct demand *demand;
    const struct gang_draft *drafts;
    struct map shapes; /* cache of as_submitted, by the original shape's id */
};

static bool is_managed_by_kueue(const struct undo_state *state, uint32_t gang)
{
    return gang != NONE && state->demand->gangs.at[gang].local_queue;
}

static void copy_member(json_t *to, json_t *from, const char *key)
{
    json_object_del(to, key);
    json_object_set(to, key, json_object_get(from, key));
}

/* The pod spec that a job's template had when it was created, if that has changed since; otherwise 0. */
static sym original_spec(const struct undo_state *state, uint32_t workload, uint32_t revision)
{
    const struct workload_history *history =
        workload == NONE ? NULL : &state->builder->workload_histories.at[workload];
    if (!history || history->versions.len == 0)
        return 0;
    const struct version *first = history->versions.at[0];
    const struct version *last = vec_last(history->versions);
    if (first->write->kind == KIND_OPERATOR_WORKLOAD && state->demand->workloads.at[workload].modelled) {
        sym spec = operated_by(first)->roles.at[revision].spec;
        return spec != operated_by(last)->roles.at[revision].spec ? spec : 0;
    }
    EACH (version, history->versions)
        if (first->write->kind == KIND_JOB && first->write->pod_spec != (*version)->write->pod_spec)
            return first->write->pod_spec;
    return 0;
}

/* Return the shape without Kueue's scheduling gates, and with the node selector and tolerations that its job
 * had when it was created. */
static const struct shape *as_submitted(struct undo_state *state, const struct shape *shape,
                                        uint32_t workload, uint32_t revision)
{
    struct catalog *catalog = &state->builder->trace->catalog;
    sym before_flavor = original_spec(state, workload, revision);
    if (!before_flavor && !shape->spec->gated)
        return shape;
    if (map_pointer(&state->shapes, shape->id))
        return map_pointer(&state->shapes, shape->id);
    json_t *spec = json_loads(catalog_text(catalog, shape->spec->text), 0, NULL);
    json_t *gates = json_object_get(spec, "schedulingGates");
    for (size_t i = json_array_size(gates); i-- > 0;) {
        const char *name = json_string_value(json_object_get(json_array_get(gates, i), "name"));
        if (name && starts_with(name, "kueue.x-k8s.io/"))
            json_array_remove(gates, i);
    }
    if (before_flavor) {
        json_t *original = json_loads(catalog_text(catalog, before_flavor), 0, NULL);
        copy_member(spec, original, "nodeSelector");
        copy_member(spec, original, "tolerations");
        json_decref(original);
    }
    struct shape_parts parts = shape_parts_of(shape);
    parts.spec = decode_intern(state->builder->admission->decoder, spec);
    const struct shape *plain = admit(state->builder->admission, parts);
    map_set_pointer(&state->shapes, shape->id, plain);
    return plain;
}

/* For each workload without a modelled controller, measure the time from the creation of its Kueue Workload
 * to its first pod.  A replay makes the pods arrive that much earlier.  The caller frees the array. */
static usec *measure_admission_delays(const struct undo_state *state)
{
    struct demand *demand = state->demand;
    usec *admission_delays = NEW(usec, demand->workloads.len);
    EACH (workload, demand->workloads) {
        const struct workload_history *workload_history =
            &state->builder->workload_histories.at[workload - demand->workloads.at];
        const struct version *admission =
            workload->gang == NONE ? NULL : state->drafts[workload->gang].admission;
        if (!admission || admission->found || workload->modelled || workload_history->pods.len == 0)
            continue;
        usec first_pod = state->builder->trace->history.pods.at[workload_history->pods.at[0]].created;
        admission_delays[workload - demand->workloads.at] = MAX(0, first_pod - admission->time);
        workload->submitted = MIN(workload->submitted, admission->time);
        demand->gangs.at[workload->gang].submitted = workload->submitted;
    }
    return admission_delays;
}

static void undo_step(struct undo_state *state, struct step *step, const usec *admission_delays)
{
    struct demand *demand = state->demand;
    if (step->type == STEP_WORKLOAD && is_managed_by_kueue(state, demand->workloads.at[step->subject].gang) &&
        (demand->workloads.at[step->subject].kind == KIND_JOB ||
         demand->workloads.at[step->subject].kind == KIND_OPERATOR_WORKLOAD)) {
        struct workload_spec *spec =
            arena_copy(&state->builder->trace->catalog.arena, step->workload.spec, sizeof *spec);
        spec->paused = false;
        step->workload.spec = spec;
        const struct gang *gang = &demand->gangs.at[demand->workloads.at[step->subject].gang];
        if (gang->kueue.min_count) { /* Kueue lowers the parallelism of a Job that it admits in part */
            step->workload.replicas = gang->size;
            step->keeps_replicas = true;
        }
    }
    struct task *task =
        step->type == STEP_ARRIVE || step->type == STEP_UPDATE ? &demand->tasks.at[step->subject] : NULL;
    if (!task || !is_managed_by_kueue(state, task->member.gang))
        return;
    if (step->type == STEP_UPDATE) {
        step->shape = task->shape;
    } else if (task->workload != NONE && task->node == NONE) {
        step->time = MAX(0, step->time - admission_delays[task->workload]);
        task->created -= admission_delays[task->workload];
    }
}

static void read_workload_terms(struct demand_builder *builder, const struct write *first,
                                struct kueue_terms *terms)
{
    struct decoder *decoder = builder->admission->decoder;
    const struct version *last =
        batch_object(&builder->batch, KIND_KUEUE_WORKLOAD, first->namespace, first->name);
    struct value spec = value_at(decode_json(decoder, last->write->body), "spec");
    terms->max_execution = decode_seconds(decoder, spec, "maximumExecutionTimeSeconds", terms->max_execution);
    /* A Workload that was deactivated later is an outcome. */
    struct value active = value_at(decode_json(decoder, first->body), "spec.active");
    terms->is_deactivated = value_exists(active) && !value_flag(active);
}

static void read_terms(struct demand_builder *builder, struct gang *gang, const struct gang_draft *draft)
{
    const struct kueue_terms *stated = &draft->owner_tags->kueue;
    const struct workload *workload =
        gang->workload == NONE ? NULL : &builder->trace->demand.workloads.at[gang->workload];
    bool is_job = workload && workload->kind == KIND_JOB && workload->modelled;
    struct kueue_terms *terms = &gang->kueue;
    terms->max_execution =
        stated->max_execution ? stated->max_execution : draft->pod_tags->kueue.max_execution;
    terms->unmodelled = stated->unmodelled ? stated->unmodelled : terms->unmodelled;
    if (draft->admission)
        read_workload_terms(builder, draft->admission->write, terms);
    if (stated->is_elastic && !is_job)
        terms->unmodelled = "elastic-job";
    terms->is_elastic = stated->is_elastic && is_job;
    if (is_job && !terms->is_elastic && stated->min_count > 0 && stated->min_count < gang->size)
        terms->min_count = stated->min_count;
    if (terms->is_elastic || terms->min_count)
        gang->minimum = MIN(gang->minimum, MAX(terms->min_count, 1));
}

void undo_kueue_admissions(struct demand_builder *builder, const struct gang_draft *drafts)
{
    struct demand *demand = &builder->trace->demand;
    struct undo_state state = { builder, demand, drafts, { 0 } };
    usec *admission_delays = measure_admission_delays(&state);
    EACH (gang, demand->gangs)
        read_terms(builder, gang, &drafts[gang - demand->gangs.at]);
    EACH (task, demand->tasks) {
        if (is_managed_by_kueue(&state, task->member.gang) && task->node == NONE) {
            task->shape = as_submitted(&state, task->shape, task->workload, task->revision);
            task->created_up_front = false;
        }
    }
    EACH (workload, demand->workloads)
        EACH (revision, workload->revisions)
            if (is_managed_by_kueue(&state, workload->gang) && revision->shape)
                revision->shape =
                    as_submitted(&state, revision->shape, (uint32_t)(workload - demand->workloads.at),
                                 (uint32_t)(revision - workload->revisions.at));
    EACH (step, demand->steps)
        undo_step(&state, step, admission_delays);
    free(admission_delays);
    map_release(&state.shapes);
}
