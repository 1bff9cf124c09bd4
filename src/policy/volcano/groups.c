#include "policy/volcano/groups.h"

#include "policy/volcano/equivalent_jobs.h"
#include "policy/volcano/subgroups.h"
#include "policy/volcano/tiers.h"

uint32_t group_role(const struct job_info *job, sym name)
{
    uint32_t role = 0;
    while (role < job->role_count && job->roles[role].name != name)
        role++;
    return role;
}

/* Role 0 is for the tasks that name no role. */
static void list_roles(struct session *session, struct job_info *job)
{
    size_t named = 0;
    int64_t minimums = 0;
    EACH (part, job->gang->parts)
        named += part->role != 0;
    job->roles = ARENA_NEW(&session->arena, struct volcano_role, named + 1);
    job->role_count = 1;
    EACH (part, job->gang->parts) {
        if (group_role(job, part->role) < job->role_count)
            continue;
        job->roles[job->role_count++] =
            (struct volcano_role){ .name = part->role, .minimum = part->role_minimum };
        minimums += part->role_minimum;
    }
    job->checks_role_minimums = job->minimum >= minimums;
}

/* A PodGroup that the user wrote may have no minResources.  For every other workload, Volcano's controllers
 * compute them. */
static void find_min_resources(struct job_info *job)
{
    const struct gang *gang = job->gang;
    job->has_min_resources = gang->min_resources.len || gang->source != GANG_VOLCANO_GROUP;
    if (gang->min_resources.len && job->minimum == gang->minimum)
        EACH (amount, gang->min_resources)
            job->min_resources[amount->resource] = (double)amount->value;
    else if (job->has_min_resources)
        gang_add_requests(gang, job->minimum, job->min_resources);
    if (job->minimum == gang->minimum)
        add_needs(job->min_resources, gang->volcano.only_limited, -1);
}

struct job_info *group_get(struct session *session, uint32_t gang)
{
    if (session->jobs[gang])
        return session->jobs[gang];
    struct job_info *job = session->jobs[gang] = ARENA_NEW(&session->arena, struct job_info, 1);
    job->gang = &session->run->trace->demand.gangs.at[gang];
    job->queue = &session->queues[session->volcano->tree.queue_of[gang]];
    job->id = gang;
    job->creation_rank = session->volcano->creation_rank[gang];
    job->minimum = session->run->gangs[gang].minimum;
    job->priority = job->gang->priority;
    job->reported.cause = job->charged.cause = CAUSES;
    job->min_resources = session_amounts(session);
    job->allocated = session_amounts(session);
    job->requested = session_amounts(session);
    job->ungated_min_resources = session_amounts(session);
    job->inqueue = session_amounts(session);
    job->claimed = session_amounts(session);
    job->elastic = session_amounts(session);
    list_roles(session, job);
    find_min_resources(job);
    session->run->gangs[gang].queue = job->queue->spec->name;
    return job;
}

void group_mark_changed(struct session *session, struct job_info *job)
{
    if (!job->changed)
        vec_push(session->changed, job->id);
    job->changed = true;
}

static void set_present(struct session *session, struct job_info *job, bool present)
{
    if (present == job->present)
        return;
    job->present = present;
    job->queue->jobs += present ? 1 : -1;
    if (present) {
        job->slot = (uint32_t)session->present.len;
        vec_push(session->present, job->id);
    } else {
        session->jobs[vec_last(session->present)]->slot = job->slot;
        vec_swap_out(session->present, job->slot);
        job_info_release(job);
    }
}

static void list_pending(struct session *session, struct job_info *job)
{
    size_t kept = 0;
    memcpy(job->ungated_min_resources, job->min_resources,
           session->resources * sizeof *job->ungated_min_resources);
    EACH (id, job->pending) {
        session->tasks.at[*id].listed = session->tasks.at[*id].state == TASK_PENDING;
        if (!session->tasks.at[*id].listed)
            continue;
        job->pending.at[kept++] = *id;
        if (task_shape(session, *id)->spec->gated)
            EACH (need, task_needs(session, *id))
                job->ungated_min_resources[need->resource] =
                    MAX(0, job->ungated_min_resources[need->resource] - (double)need->value);
    }
    job->pending.len = kept;
    sort_tasks(session, &job->pending);
    job->equivalence_key = equivalent_jobs_key(session, job);
}

static void count_in_queue(struct session *session, struct job_info *job)
{
    bool waits = job->present && job->phase == GROUP_INQUEUE;
    bool runs = job->present && job->phase == GROUP_RUNNING && count_holding(&job->counts) >= job->minimum;
    EACH_RESOURCE (resource, session) {
        double inqueue =
            waits || runs ? MAX(0, job->ungated_min_resources[resource] - job->allocated[resource]) : 0;
        double claimed = waits ? job->ungated_min_resources[resource] : inqueue;
        double elastic = MAX(0, job->allocated[resource] - job->min_resources[resource]);
        for (struct volcano_queue *queue = job->queue; queue; queue = queue->parent) {
            queue->inqueue[resource] += inqueue - job->inqueue[resource];
            queue->claimed[resource] += claimed - job->claimed[resource];
            queue->elastic[resource] += elastic - job->elastic[resource];
        }
        job->inqueue[resource] = inqueue;
        job->claimed[resource] = claimed;
        job->elastic[resource] = elastic;
    }
}

/* Add the job to the lists that it belongs in.  Removal is left to prune_queues, because thousands of jobs
 * can leave a list in one session. */
static void list_in_queue(struct job_info *job)
{
    bool awaiting_enqueue = job->present && job->phase == GROUP_PENDING;
    bool awaiting_nodes = job->phase != GROUP_PENDING && job->pending.len;
    if (awaiting_enqueue && !job->in_awaiting_enqueue)
        vec_push(job->queue->awaiting_enqueue, job->id);
    if (awaiting_nodes && !job->in_awaiting_nodes)
        vec_push(job->queue->awaiting_nodes, job->id);
    job->queue->has_stale_entries |=
        (job->in_awaiting_enqueue && !awaiting_enqueue) || (job->in_awaiting_nodes && !awaiting_nodes);
    job->in_awaiting_enqueue = awaiting_enqueue;
    job->in_awaiting_nodes = awaiting_nodes;
}

static void admit(struct session *session, struct job_info *job)
{
    if (!job->held || job->phase == GROUP_PENDING)
        return;
    job->held = false;
    job->reported.cause = CAUSES;
    engine_admit(session->engine, job->id, NULL,
                 session->clock + setting_duration(&session->run->settings, SET_API_LATENCY));
}

/* A Volcano Job or a user's PodGroup is present from its submission.  For any other workload, Volcano creates
 * the PodGroup when the first pod appears. */
void group_refresh(struct session *session, struct job_info *job)
{
    bool has_own_group = job->gang->source == GANG_VOLCANO_JOB || job->gang->source == GANG_VOLCANO_GROUP;
    list_pending(session, job);
    subgroups_refresh(session, job);
    set_present(session, job, (job->offered && has_own_group) || count_live(&job->counts));
    if (job->phase == GROUP_PENDING && !session->volcano->conf.enqueues)
        job->phase = GROUP_INQUEUE;
    admit(session, job);
    count_in_queue(session, job);
    list_in_queue(job);
}

void group_enqueue(struct session *session, struct job_info *job)
{
    job->phase = GROUP_INQUEUE;
    job->enqueued_in = session->number;
    session->acted = true;
    admit(session, job);
    list_in_queue(job);
    group_mark_changed(session, job);
}

/* A task counts only once its binding has arrived. */
void group_update_phase(struct session *session, struct job_info *job)
{
    const struct task_counts *counts = &job->counts;
    if (counts->in[TASK_RUNNING] && !job_has_minimum(job) && session->asked[ASK_VALID].len)
        job->phase = GROUP_UNKNOWN;
    else if (count_ready(counts) - counts->in[TASK_ALLOCATED] + counts->failed >= job->minimum &&
             (job->phase != GROUP_PENDING || job->minimum))
        job->phase = count_holding(counts) ? GROUP_RUNNING : GROUP_COMPLETED;
    else if (job->phase != GROUP_INQUEUE)
        job->phase = GROUP_PENDING;
}
