/* gang_eviction.c - the actions gangpreempt and gangreclaim: make room for a whole job at once
 *
 * In one HyperNode, bundles of victims are added one by one until all of the job's pending tasks find a node.
 * Every bundle up to that one is evicted, even if the job uses none of its room. */
#include "policy/volcano/actions/actions.h"

/* Pipeline every one of `tasks` that awaits room, or none. */
static bool pipeline_all(struct session *session, const index_vec *tasks, uint32_t hyper_node)
{
    struct statement_mark mark = statement_mark(session);
    EACH (id, *tasks) {
        struct overrun overrun;
        if (task_awaits_room(session, *id) &&
            !(ask_allocatable(session, *id, &overrun) &&
              place_task(session, *id, (struct placing){ hyper_node, NONE, PLACE_AFTER_EVICTION }, NULL))) {
            statement_undo_to(session, mark);
            return false;
        }
    }
    return true;
}

/* As in Volcano, the search goes from the highest tier down, and takes the first HyperNode that will do. */
static bool pipeline_subgroup(struct session *session, const struct subgroup *subgroup, uint32_t within)
{
    index_vec list = { 0 };
    bool placed = false;
    list_hyper_nodes_for_subgroup(session, subgroup, within, true, &list);
    for (size_t i = list.len; i-- > 0 && !placed;)
        placed = pipeline_all(session, &subgroup->tasks, list.at[i]);
    vec_release(list);
    return placed && (ask_subgroup_ready(session, subgroup) || ask_subgroup_pipelined(session, subgroup));
}

/* The caller undoes the steps if this fails. */
static bool pipeline_job(struct session *session, const struct job_info *job, uint32_t hyper_node)
{
    if (job->subgroups.len == 0)
        return pipeline_all(session, &job->pending, hyper_node) && ask_pipelined(session, job);
    subgroup_turns turns = subgroups_list_waiting(session, job);
    bool pipelined = false;
    for (const struct subgroup *subgroup; !pipelined && (subgroup = subgroups_first(session, &turns)) &&
                                          pipeline_subgroup(session, subgroup, hyper_node);
         turns.len--)
        pipelined = ask_pipelined(session, job);
    vec_release(turns);
    return pipelined;
}

static bool has_room_in_all(const struct session *session, uint32_t hyper_node, const double *need)
{
    EACH_RESOURCE (resource, session) {
        double room = 0;
        if (need[resource] <= 0)
            continue;
        EACH (node, session->network.at[hyper_node].nodes)
            room += (double)room_future_idle(&session->room, session->view, resource, *node);
        if (room < need[resource])
            return false;
    }
    return true;
}

static bool evict_in(struct session *session, uint32_t task, const double *need, uint32_t hyper_node,
                     enum step_kind kind)
{
    struct statement_mark start = statement_mark(session);
    bundles list = bundles_for(session, task, need, hyper_node, kind);
    bool pipelined = false;
    for (size_t i = 0; i < list.len && !pipelined; i++) {
        EACH (victim, list.at[i].tasks)
            statement_evict(session, *victim, task, kind);
        struct statement_mark evicted = statement_mark(session);
        pipelined = has_room_in_all(session, hyper_node, need) &&
                    pipeline_job(session, job_of(session, task), hyper_node);
        if (!pipelined)
            statement_undo_to(session, evicted);
    }
    if (!pipelined)
        statement_undo_to(session, start);
    bundles_release(&list);
    return pipelined;
}

/* A job that is ready makes room for one subgroup at a time. */
static index_vec list_needy_tasks(const struct session *session, const struct job_info *job)
{
    subgroup_turns turns =
        ask_ready(session, job) ? subgroups_list_waiting(session, job) : (subgroup_turns){ 0 };
    const struct subgroup *first = subgroups_first(session, &turns);
    const index_vec *all = first ? &first->tasks : &job->pending;
    index_vec tasks = { 0 };
    EACH (id, *all)
        if (task_awaits_room(session, *id))
            vec_push(tasks, *id);
    vec_release(turns);
    return tasks;
}

static void evict_for_gang(struct session *session, const struct job_info *job, enum step_kind kind)
{
    index_vec tasks = list_needy_tasks(session, job);
    index_vec list = { 0 };
    double *need = NEW(double, session->resources);
    EACH (id, tasks)
        add_needs(need, task_needs(session, *id), 1);
    if (tasks.len && (kind == STEP_PREEMPT || ask_preemptive(session, tasks.at, tasks.len))) {
        list_hyper_nodes_for_job(session, job, true, &list);
        while (list.len && !evict_in(session, tasks.at[0], need, vec_last(list), kind))
            list.len--;
    }
    free(need);
    vec_release(list);
    vec_release(tasks);
}

static void preempt_for_gang(struct session *session, struct job_info *job)
{
    evict_for_gang(session, job, STEP_PREEMPT);
}

static void reclaim_for_gang(struct session *session, struct job_info *job)
{
    evict_for_gang(session, job, STEP_RECLAIM);
}

static void run_gangpreempt(struct session *session)
{
    evict_for_starving_jobs(session, STEP_PREEMPT, preempt_for_gang);
}

static void run_gangreclaim(struct session *session)
{
    evict_for_starving_jobs(session, STEP_RECLAIM, reclaim_for_gang);
}

const struct volcano_action volcano_gangpreempt_action = { .name = "gangpreempt", .run = run_gangpreempt };
const struct volcano_action volcano_gangreclaim_action = { .name = "gangreclaim", .run = run_gangreclaim };
