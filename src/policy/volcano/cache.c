#include "policy/volcano/cache.h"

#include "policy/volcano/groups.h"
#include "policy/volcano/subgroups.h"
#include "policy/volcano/wait_reasons.h"

enum { MOST_COUNTS = 3 };

/* List the counts that include the task: its job's, its role's and its subgroup's.  Return how many. */
static size_t counts_of(const struct session *session, uint32_t id, struct task_counts *all[MOST_COUNTS])
{
    const struct volcano_task *task = &session->tasks.at[id];
    struct job_info *job = session->jobs[task->job];
    size_t count = 0;
    all[count++] = &job->counts;
    all[count++] = &job->roles[task->role].counts;
    if (task->subgroup != NONE)
        all[count++] = &job->subgroups.at[task->subgroup].counts;
    return count;
}

/* Add a task to every count and sum, or with a `sign` of -1, subtract it.  Change a task's fields only while
 * it is subtracted. */
static void count(struct session *session, uint32_t id, int sign)
{
    const struct volcano_task *task = &session->tasks.at[id];
    if (task->state == TASK_ABSENT)
        return;
    struct job_info *job = session->jobs[task->job];
    int best_effort = task->state == TASK_PENDING && task_is_best_effort(session, id) ? sign : 0;
    struct task_counts *all[MOST_COUNTS];
    for (size_t i = counts_of(session, id, all); i-- > 0;) {
        all[i]->in[task->state] += sign;
        all[i]->best_effort += best_effort;
    }
    if (task->state == TASK_RELEASING)
        return;
    int allocated = task->state == TASK_PENDING ? 0 : sign;
    add_needs(job->requested, task->requests->needs, sign);
    add_needs(job->allocated, task->requests->needs, allocated);
    for (struct volcano_queue *queue = job->queue; queue; queue = queue->parent) {
        add_needs(queue->requested, task->requests->needs, sign);
        add_needs(queue->allocated, task->requests->needs, allocated);
    }
}

void cache_move_task(struct session *session, uint32_t task, enum task_state state)
{
    count(session, task, -1);
    session->tasks.at[task].state = state;
    count(session, task, 1);
}

/* The number at the end of a name such as job-worker-3, or -1.  The name must have at least three parts. */
static int32_t index_in_name(const struct session *session, const struct run_pod *row)
{
    const char *name = catalog_text(session->view->catalog, row->name);
    const char *last = strrchr(name, '-');
    int64_t index = -1;
    if (row->serial || last == strchr(name, '-') || !parse_integer(last + 1, &index))
        return -1;
    return (int32_t)MIN(index, INT32_MAX);
}

static void make_pending(struct session *session, uint32_t id)
{
    struct volcano_task *task = &session->tasks.at[id];
    cache_move_task(session, id, TASK_PENDING);
    if (!task->listed)
        vec_push(job_of(session, id)->pending, id);
    task->listed = true;
    wait_reason_task_unseen(session, id);
}

static void add_task(struct session *session, const struct change *change)
{
    const struct run_pod *row = &session->run->pods.at[change->id];
    struct job_info *job = group_get(session, row->member.gang);
    const struct gang_part *part =
        row->member.part < job->gang->parts.len ? &job->gang->parts.at[row->member.part] : NULL;
    const struct volcano_terms *terms = &job->gang->volcano;
    bool has_own_priority = part && part->shape && part->priority != part->shape->priority;
    session->tasks.at[change->id] = (struct volcano_task){
        .job = job->id,
        .role = group_role(job, part ? part->role : 0),
        .priority = has_own_priority ? part->priority : change->shape->priority,
        .index = index_in_name(session, row),
        .preemptable = terms->overrides_pods ? !terms->unpreemptable : !part || part->preemptable,
        .requests = change->shape->spec->requests,
        .sessions_before = session->eventful_sessions,
        .decided = NEVER,
        .nomination = NONE,
        .nominated = NONE,
    };
    subgroups_add_task(session, change->id);
    if (change->type == CHANGE_POD_CREATED) {
        make_pending(session, change->id);
        return;
    }
    cache_move_task(session, change->id, TASK_BOUND);
    if (job->phase == GROUP_PENDING) /* a bound pod shows that it was enqueued before the trace */
        job->phase = GROUP_INQUEUE;
    group_update_phase(session, job);
}

static void end_task(struct session *session, uint32_t id)
{
    struct task_counts *all[MOST_COUNTS];
    enum outcome outcome = session->run->pods.at[id].outcome;
    wait_reason_account(session, id);
    cache_move_task(session, id, TASK_ABSENT);
    for (size_t i = counts_of(session, id, all); i-- > 0;) {
        all[i]->succeeded += outcome == OUTCOME_SUCCEEDED;
        all[i]->failed += outcome == OUTCOME_FAILED;
    }
}

static void change_task(struct session *session, const struct change *change)
{
    uint32_t id = change->id;
    struct volcano_task *task = &session->tasks.at[id];
    if (change->type == CHANGE_POD_GONE) {
        end_task(session, id);
    } else if (change->type == CHANGE_POD_UPDATED) {
        count(session, id, -1);
        task->requests = change->shape->spec->requests;
        count(session, id, 1);
        job_of(session, id)->task_reasons_differ = true;
    } else if (change->type == CHANGE_POD_UNBOUND) {
        wait_reason_account(session, id);
        make_pending(session, id);
    } else if (change->type == CHANGE_POD_STOPPING) {
        cache_move_task(session, id, TASK_RELEASING);
    } else if (change->type == CHANGE_POD_BOUND && task->state != TASK_RELEASING) {
        wait_reason_account(session, id);
        cache_move_task(session, id, TASK_BOUND);
    } else if (change->type == CHANGE_POD_STARTED && task->state != TASK_RELEASING) {
        cache_move_task(session, id, TASK_RUNNING);
    }
}

/* A terminating pod will free its room, whichever scheduler placed it. */
static void count_stopping(struct session *session, uint32_t id, int entries)
{
    const struct pod *pod = cluster_pod(session->view, id);
    if (pod->terminating && pod->node != NONE)
        room_adjust(&session->room.stopping, pod->shape->spec->requests, pod->node, 1, entries);
}

void cache_observe(struct session *session, const struct change *change, bool ours)
{
    if (!change_is_pod(change)) {
        cluster_apply(session->view, change);
        room_follow_nodes(&session->room, session->view);
        return;
    }
    count_stopping(session, change->id, -1);
    cluster_apply(session->view, change);
    count_stopping(session, change->id, 1);
    vec_extend(session->tasks, (size_t)change->id + 1);
    if (ours)
        add_task(session, change);
    else if (session->tasks.at[change->id].state != TASK_ABSENT)
        change_task(session, change);
    else
        return;
    group_mark_changed(session, job_of(session, change->id));
}
