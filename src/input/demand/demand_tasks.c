/* demand_tasks.c - turns recorded pods into tasks, and measures their run times
 *
 * An evicted pod and its replacements form a chain, which becomes one task.  The task arrives as the chain's
 * first pod did, and ends as the last pod did. */
#include "base/samples.h"
#include "base/text.h"
#include "input/demand/demand_builder.h"
#include "input/objects/phases.h"

struct chain {
    uint32_t task;
    const struct recorded_pod *first, *last;
};

struct tasks_state {
    struct demand_builder *builder;
    struct trace *trace;
    struct workload *workload; /* or NULL */
    VEC(struct chain) chains;
    index_vec awaiting_replacement; /* chains whose last pod was evicted */
    usec first_pod_gone;            /* when the first of the workload's pods was deleted or ended */
};

/* The node that a DaemonSet's pod is tied to, or NONE. */
static uint32_t daemon_node(const struct catalog *catalog, const struct recorded_pod *pod)
{
    const struct node_selector *required = &pod->shape->spec->node_rules->affinity.required;
    if (pod->node != NONE || required->len == 0 || required->at[0].name.len == 0)
        return pod->node;
    return catalog_find(catalog, KIND_NODE, 0, required->at[0].name.at[0].values.at[0]);
}

static uint32_t name_ordinal(const char *name)
{
    const char *dash = strrchr(name, '-');
    int64_t ordinal;
    return dash && parse_integer(dash + 1, &ordinal) && ordinal < NONE ? (uint32_t)ordinal : NONE;
}

static uint32_t place_of(const struct tasks_state *state, const struct recorded_pod *pod)
{
    enum kind kind = state->workload ? state->workload->kind : KIND_POD;
    if (kind == KIND_DAEMON_SET)
        return daemon_node(&state->trace->catalog, pod);
    return kind == KIND_STATEFUL_SET ? name_ordinal(catalog_text(&state->trace->catalog, pod->name)) : NONE;
}

static bool replaces(const struct tasks_state *state, const struct recorded_pod *pod,
                     const struct recorded_pod *victim)
{
    if (state->workload->is_volcano_job)
        return victim->name == pod->name;
    return victim->deletion_asked <= pod->created && victim->first->owner_name == pod->first->owner_name &&
           victim->shape->spec->requests == pod->shape->spec->requests &&
           place_of(state, victim) == place_of(state, pod);
}

static enum creation creation_of(const struct recorded_pod *pod)
{
    if (pod->source == SOURCE_SNAPSHOT || pod->created < 0 || pod->already_on_node)
        return CREATION_PAST;
    return pod->source == SOURCE_MANIFEST && !pod->first->owner_kind ? CREATION_ONCE : CREATION_RETRIED;
}

static uint32_t start_chain(struct tasks_state *state, const struct recorded_pod *pod, uint32_t revision)
{
    struct demand *demand = &state->trace->demand;
    vec_push(demand->tasks,
             (struct task){
                 .name = pod->name,
                 .shape = pod->shape,
                 .annotations = pod->first->pod_annotations,
                 .workload = pod->workload,
                 .created = pod->created,
                 .node = pod->already_on_node ? pod->node : NONE,
                 .bound = pod->bound,
                 .started = pod->started,
                 .ready = pod->ready,
                 .creation = creation_of(pod),
                 .deletion_cost = pod->deletion_cost,
                 .place = place_of(state, pod),
                 .revision = revision,
                 .is_static = same(catalog_text(&state->trace->catalog, pod->first->owner_kind), "Node"),
                 .pinned = pod->already_on_node && pod->source == SOURCE_MANIFEST &&
                           !phase_has_started(pod->first->phase),
                 .created_up_front = pod->created <= state->first_pod_gone,
             });
    vec_push(state->chains, (struct chain){ (uint32_t)demand->tasks.len - 1, pod, pod });
    return (uint32_t)state->chains.len - 1;
}

static bool may_be_replaced(const struct workload *workload, const struct recorded_pod *pod)
{
    bool suspended = workload->kind == KIND_JOB && workload->modelled && pod->removal == REMOVAL_CONTROLLER;
    bool restarted = workload->modelled && kind_has(workload->kind, KIND_MAKES_PODS) && pod->deleted != NEVER;
    return suspended || restarted || removal_is_eviction(pod->removal);
}

static void add_pod(struct tasks_state *state, uint32_t index)
{
    struct recorded_pod *pod = &state->trace->history.pods.at[index];
    uint32_t chain = NONE;
    for (size_t i = 0; i < state->awaiting_replacement.len && chain == NONE; i++)
        if (replaces(state, pod, state->chains.at[state->awaiting_replacement.at[i]].last))
            chain = state->awaiting_replacement.at[i];
    if (chain == NONE) {
        chain = start_chain(state, pod, state->builder->revision_of[index]);
    } else {
        index_vec_remove(&state->awaiting_replacement, chain);
        pod->replaces = (uint32_t)(state->chains.at[chain].last - state->trace->history.pods.at);
    }
    state->chains.at[chain].last = pod;
    state->builder->task_of[index] = state->chains.at[chain].task;
    if (state->workload && may_be_replaced(state->workload, pod))
        vec_push(state->awaiting_replacement, chain);
    state->first_pod_gone = MIN(state->first_pod_gone, MIN(pod->deleted, pod->ended));
}

/* A batch operator deletes its workers when the job ends, so the deletion marks the end of the work. */
static bool ended_with_its_job(const struct tasks_state *state, const struct recorded_pod *pod)
{
    bool by_operator = pod->removal == REMOVAL_CONTROLLER ||
                       (pod->removal == REMOVAL_USER && pod->remover && pod->remover == pod->first->client);
    return state->workload && !kind_is_workload(state->workload->kind) && state->workload->batch &&
           !state->workload->bare && by_operator && pod->started < pod->deleted;
}

static usec measured_run_time(const struct tasks_state *state, const struct recorded_pod *pod)
{
    if (pod->bound != NEVER && (pod->outcome == OUTCOME_SUCCEEDED || pod->outcome == OUTCOME_FAILED))
        return pod->ended - (pod->started != NEVER ? pod->started : pod->bound);
    return ended_with_its_job(state, pod) ? pod->deleted - pod->started : NEVER;
}

/* Whether a replay must repeat the pod's deletion.  It does not repeat evictions, which the policy under test
 * decides, or the deletions that a modelled controller decides. */
static bool deletion_is_demand(const struct tasks_state *state, const struct recorded_pod *pod)
{
    if (ended_with_its_job(state, pod))
        return false;
    bool controlled = state->workload && pod->deleted >= state->workload->since;
    return pod->removal == REMOVAL_USER || (pod->removal == REMOVAL_CONTROLLER && !controlled);
}

static void guess_run_time(struct tasks_state *state, struct task *task, const struct recorded_pod *pod,
                           usec typical)
{
    struct trace *trace = state->trace;
    bool finite_work = !state->workload || state->workload->batch;
    const char *guess = NULL;
    task->ending = OUTCOME_SUCCEEDED;
    if (pod->first->duration != NEVER) {
        task->run_time = pod->first->duration;
        guess = "pods have no recorded end, so they run for the duration in their annotation";
    } else if (typical != NEVER && finite_work) {
        usec seen_running = pod->started == NEVER ? 0 : MIN(trace->end, pod->deleted) - pod->started;
        task->run_time = MAX(typical, seen_running);
        guess = "pods have no recorded end, so they get the median run time of their workload's other pods; "
                "a longer log would give the real times";
    } else if (finite_work && !deletion_is_demand(state, pod)) {
        guess = "pods have no recorded end, so they run until the replay ends; if they do finish, give a "
                "longer log or set podsim/duration";
    }
    if (guess && pod->source != SOURCE_MANIFEST)
        notes_add(&trace->demand_notes, NOTE_GUESS, 1,
                  catalog_full_name(&trace->catalog, pod->namespace, pod->name).text, guess);
}

/* Return when a deleted pod is gone.  A pod that is still terminating at the trace's end is gone when its
 * grace period ends.  If that time has already passed, the pod is stuck and never goes. */
static usec gone_at(const struct trace *trace, const struct recorded_pod *pod)
{
    usec deadline = pod->deleted + pod->shape->spec->grace;
    return pod->ended == NEVER && deadline > trace->end ? deadline : pod->ended;
}

static bool is_created_by_controller(const struct tasks_state *state, const struct recorded_pod *pod)
{
    if (!state->workload || !state->workload->modelled || pod->source != SOURCE_LOG || pod->already_on_node)
        return false;
    bool older_than_input = state->builder->workload_histories.at[pod->workload].versions.at[0]->found;
    return !older_than_input || pod->created > state->workload->since;
}

static void add_steps(struct tasks_state *state, const struct chain *chain)
{
    struct trace *trace = state->trace;
    struct workload *workload = state->workload;
    const struct recorded_pod *first = chain->first;
    const struct recorded_pod *last = chain->last;
    usec arrives = MAX(0, first->already_on_node ? first->bound : first->created);
    if (is_created_by_controller(state, first)) {
        uint32_t revision =
            workload->kind == KIND_DEPLOYMENT ? trace->demand.tasks.at[chain->task].revision : 0;
        vec_push(workload->revisions.at[revision].tasks, chain->task);
    } else {
        demand_add_step(&trace->demand,
                        (struct step){ .time = arrives, .type = STEP_ARRIVE, .subject = chain->task });
    }
    if (deletion_is_demand(state, last))
        demand_add_step(&trace->demand, (struct step){ .time = MAX(last->deleted, arrives),
                                                       .type = STEP_DELETE,
                                                       .subject = chain->task,
                                                       .gone = gone_at(trace, last) });
    if (last->removal == REMOVAL_EVICTION)
        notes_add(&trace->demand_notes, NOTE_GUESS, 1,
                  catalog_full_name(&trace->catalog, last->namespace, last->name).text,
                  "pods were evicted outside a drain and not replaced; a replay leaves them running");
}

void demand_build_tasks(struct demand_builder *builder, uint32_t workload, const index_vec *pods)
{
    struct trace *trace = builder->trace;
    struct tasks_state state = { .builder = builder,
                                 .trace = trace,
                                 .workload = workload == NONE ? NULL : &trace->demand.workloads.at[workload],
                                 .first_pod_gone = NEVER };
    EACH (pod, *pods)
        add_pod(&state, *pod);

    samples siblings = { 0 };
    if (state.workload)
        EACH (run_time, builder->workload_histories.at[workload].earlier_run_times)
            vec_push(siblings, *run_time);
    EACH (chain, state.chains) {
        struct task *task = &trace->demand.tasks.at[chain->task];
        task->run_time = measured_run_time(&state, chain->last);
        task->ending = chain->last->outcome == OUTCOME_RUNNING ? OUTCOME_DELETED : chain->last->outcome;
        if (state.workload && task->run_time != NEVER && task->ending != OUTCOME_FAILED)
            vec_push(siblings, task->run_time);
    }
    if (state.workload && siblings.len == 0 && builder->workload_histories.at[workload].usual_run_time)
        vec_push(siblings, builder->workload_histories.at[workload].usual_run_time);
    usec typical = samples_median(&siblings);
    int32_t needed = 0; /* failed pods do not count, because other pods retry their work */
    EACH (chain, state.chains) {
        struct task *task = &trace->demand.tasks.at[chain->task];
        if (task->run_time == NEVER)
            guess_run_time(&state, task, chain->last, typical);
        add_steps(&state, chain);
        needed += task->ending != OUTCOME_FAILED;
    }
    if (state.workload && !state.workload->modelled)
        state.workload->size = MAX(needed, 1);
    if (state.workload && state.workload->batch)
        EACH (revision, state.workload->revisions)
            revision->run_time = revision->run_time == NEVER ? typical : revision->run_time;
    vec_release(siblings);
    vec_release(state.chains);
    vec_release(state.awaiting_replacement);
}
