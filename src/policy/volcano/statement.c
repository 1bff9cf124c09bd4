#include "policy/volcano/statement.h"

#include "policy/volcano/cache.h"
#include "policy/volcano/groups.h"

static void put_on(struct session *session, uint32_t task, uint32_t node)
{
    cluster_apply(session->view, &(struct change){ .type = CHANGE_POD_BOUND,
                                                   .id = task,
                                                   .node = node,
                                                   .gpu = session->run->pods.at[task].gpu });
}

static void take_off(struct session *session, uint32_t task)
{
    cluster_apply(session->view, &(struct change){ .type = CHANGE_POD_UNBOUND, .id = task });
}

static bool is_eviction(const struct volcano_step *step)
{
    return step->kind == STEP_PREEMPT || step->kind == STEP_RECLAIM;
}

/* Apply a step to the view and to the room adjustments.  With a `sign` of -1, undo the step. */
static void change_view(struct session *session, const struct volcano_step *step, int sign)
{
    if (is_eviction(step) == (sign > 0))
        take_off(session, step->task);
    else
        put_on(session, step->task, step->node);
    network_use(&session->network, step->node, task_needs(session, step->task),
                is_eviction(step) ? -sign : sign);
    if (step->kind != STEP_ALLOCATE)
        room_adjust(&session->room.tentative, session->tasks.at[step->task].requests, step->node,
                    is_eviction(step) ? -1 : 1, sign);
    session->evicted += is_eviction(step) ? (size_t)sign : 0;
    session->revision++;
}

static void take_step(struct session *session, struct volcano_step step, enum task_state state)
{
    step.before = session->tasks.at[step.task].state;
    change_view(session, &step, 1);
    cache_move_task(session, step.task, state);
    vec_push(session->steps, step);
}

static void undo_step(struct session *session, const struct volcano_step *step)
{
    change_view(session, step, -1);
    cache_move_task(session, step->task, step->before);
}

void statement_begin(struct session *session)
{
    assert(statement_is_empty(session));
    session->statement_scan_start = session->scan_start;
}

void statement_allocate(struct session *session, uint32_t task, uint32_t node, struct choice choice)
{
    take_step(session,
              (struct volcano_step){ .kind = STEP_ALLOCATE, .task = task, .node = node, .choice = choice },
              TASK_ALLOCATED);
}

void statement_pipeline(struct session *session, uint32_t task, uint32_t node)
{
    take_step(session, (struct volcano_step){ .kind = STEP_PIPELINE, .task = task, .node = node },
              TASK_PIPELINED);
}

void statement_nominate(struct session *session, uint32_t task, uint32_t node)
{
    if (session->tasks.at[task].nomination == node)
        return;
    session->tasks.at[task].nomination = node;
    job_of(session, task)->nominated_in = session->number;
    vec_push(session->nominees, task);
}

void statement_evict(struct session *session, uint32_t victim, uint32_t evictor, enum step_kind kind)
{
    uint32_t node = cluster_pod(session->view, victim)->node;
    take_step(session,
              (struct volcano_step){ .kind = kind, .task = victim, .node = node, .evictor = evictor },
              TASK_RELEASING);
}

static usec cost(const struct session *session, enum setting setting)
{
    return setting_duration(&session->run->settings, setting);
}

static void send_binding(struct session *session, const struct volcano_step *step, usec turn)
{
    struct volcano_task *task = &session->tasks.at[step->task];
    task->decided = session->now;
    task->turn = turn;
    task->committed = session->clock;
    task->sent = bucket_take(&session->bucket, session->clock);
    session->run->pods.at[step->task].attempts = session->eventful_sessions - task->sessions_before;
    session->run->pods.at[step->task].gpu = cluster_pod(session->view, step->task)->gpu;
    engine_assume_devices(session->engine, session->view, step->task);
    engine_bind(session->engine, step->task, step->node, step->choice,
                task->sent + cost(session, SET_API_LATENCY));
}

/* An eviction takes two API requests: one updates the victim's status, and one deletes the victim. */
static void send_eviction(struct session *session, const struct volcano_step *step)
{
    usec marked = bucket_take(&session->bucket, session->clock) + cost(session, SET_API_LATENCY);
    usec allowed = bucket_take(&session->bucket, session->clock);
    usec deleted = MAX(marked, allowed) + cost(session, SET_API_LATENCY);
    (step->kind == STEP_PREEMPT ? engine_preempt : engine_reclaim)(session->engine, step->task, step->evictor,
                                                                   deleted);
}

/* Only the decisions that are sent take time, so a session that does nothing takes none. */
void statement_commit(struct session *session)
{
    usec turn = session->clock;
    for (size_t i = session->statement; i < session->steps.len; i++)
        session->clock += session->steps.at[i].kind == STEP_ALLOCATE ? cost(session, SET_CYCLE) : 0;
    for (size_t i = session->statement; i < session->steps.len; i++) {
        struct volcano_step *step = &session->steps.at[i];
        if (step->kind == STEP_PIPELINE)
            continue;
        if (step->kind == STEP_ALLOCATE)
            send_binding(session, step, turn);
        else
            send_eviction(session, step);
        step->committed = session->acted = true;
        group_mark_changed(session, job_of(session, step->task));
    }
    statement_keep(session);
}

void statement_keep(struct session *session)
{
    if (!statement_is_empty(session) && session->equivalent_jobs.count)
        map_reset(&session->equivalent_jobs);
    session->statement = session->steps.len;
}

void statement_undo_to(struct session *session, struct statement_mark mark)
{
    while (session->steps.len > mark.steps)
        undo_step(session, &session->steps.at[--session->steps.len]);
    session->scan_start = mark.scan_start;
}

void statement_discard(struct session *session)
{
    statement_undo_to(session, (struct statement_mark){ session->statement, session->statement_scan_start });
}

void statements_close(struct session *session)
{
    while (session->steps.len) {
        const struct volcano_step *step = &session->steps.at[--session->steps.len];
        if (!step->committed) {
            undo_step(session, step);
        } else if (is_eviction(step)) {
            change_view(session, step, -1);
            cache_observe(session, &(struct change){ .type = CHANGE_POD_STOPPING, .id = step->task }, false);
        }
    }
    session->statement = 0;
}

void statements_unpipeline_best_effort(struct session *session)
{
    size_t kept = 0;
    EACH (step, session->steps) {
        if (step->kind == STEP_PIPELINE && task_is_best_effort(session, step->task))
            undo_step(session, step);
        else
            session->steps.at[kept++] = *step;
    }
    session->statement = session->steps.len = kept;
}
