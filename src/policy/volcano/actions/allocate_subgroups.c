/* allocate_subgroups.c - a turn of the allocate action, for a job with a network topology or with subgroups
 *
 * The job is tried in every HyperNode of the lowest tier, and goes to the best one that can take it.  If none
 * can, the next tier is tried.  Within the job's HyperNode, each subgroup chooses its own in the same way. */
#include "policy/volcano/actions/actions.h"

bool is_placed_by_subgroups(const struct session *session, const struct job_info *job)
{
    return job->subgroups.len &&
           (job->gang->volcano.subgroups.len ||
            highest_tier(session->network.tree, &job->gang->volcano.network) != ANY_TIER);
}

/* Whether to go on after one of the subgroup's tasks has found no node. */
static bool has_spare_tasks(const struct subgroup *subgroup)
{
    return subgroup->minimum < count_all(&subgroup->counts) &&
           subgroup->job->minimum < count_all(&subgroup->job->counts);
}

/* Place tasks until the subgroup is ready.  Returns false, with nothing changed, if that placed none, or too
 * few. */
static bool place_subgroup(struct session *session, const struct subgroup *subgroup, uint32_t hyper_node)
{
    struct statement_mark mark = statement_mark(session);
    struct placing placing = { hyper_node, subgroup_hyper_node(session, subgroup), PLACE_NOW_OR_LATER };
    uint32_t failed_role = NONE;
    EACH (id, subgroup->tasks) {
        uint32_t role = session->tasks.at[*id].role;
        struct overrun overrun;
        if (!task_awaits_room(session, *id) || role == failed_role ||
            !ask_allocatable(session, *id, &overrun))
            continue;
        if (place_task(session, *id, placing, NULL)) {
            placing.near =
                common_hyper_node(session->network.tree, placing.near,
                                  hyper_node_of(&session->network, cluster_pod(session->view, *id)->node));
            if (ask_subgroup_ready(session, subgroup))
                break;
        } else if (has_spare_tasks(subgroup)) {
            failed_role = subgroup->job->roles[role].name ? role : NONE;
        } else {
            break;
        }
    }
    if (!ask_subgroup_ready(session, subgroup) && !ask_subgroup_pipelined(session, subgroup))
        statement_undo_to(session, mark);
    return session->steps.len > mark.steps;
}

/* Whether the HyperNode at `position` starts a new tier. */
static bool starts_tier(const struct session *session, const index_vec *list, size_t position)
{
    return position > 0 && hyper_node_tier(&session->network, list->at[position]) !=
                               hyper_node_tier(&session->network, list->at[position - 1]);
}

/* Place the subgroup in its best HyperNode, and add that HyperNode's score to *score. */
static bool allocate_subgroup(struct session *session, const struct subgroup *subgroup, uint32_t within,
                              double *score)
{
    struct statement_mark mark = statement_mark(session);
    index_vec list = { 0 };
    index_vec fitting = { 0 };
    list_hyper_nodes_for_subgroup(session, subgroup, within, false, &list);
    for (size_t i = 0; i < list.len && !(fitting.len && starts_tier(session, &list, i)); i++) {
        if (list.len == 1 || place_subgroup(session, subgroup, list.at[i]))
            vec_push(fitting, list.at[i]);
        statement_undo_to(session, mark);
    }
    double *scores = NEW(double, fitting.len + 1);
    EACH (call, session->asked[ASK_HYPER_NODE_SCORES])
        (*call)->plugin->score_hyper_nodes(*call, subgroup, &fitting, scores);
    size_t best = best_scored(session, fitting.at, scores, fitting.len, subgroup->job->creation_rank);
    bool placed = fitting.len && place_subgroup(session, subgroup, fitting.at[best]);
    *score += placed ? scores[best] : 0;
    free(scores);
    vec_release(fitting);
    vec_release(list);
    return placed;
}

/* Place subgroups until the job is ready.  Returns false, with nothing changed, if that placed none, or too
 * few. */
static bool place_job(struct session *session, const struct job_info *job, uint32_t hyper_node, double *score)
{
    struct statement_mark mark = statement_mark(session);
    subgroup_turns turns = subgroups_list_waiting(session, job);
    for (const struct subgroup *subgroup; (subgroup = subgroups_first(session, &turns));) {
        bool placed = allocate_subgroup(session, subgroup, hyper_node, score);
        if (placed && ask_ready(session, job))
            break;
        turns.len -= !placed || !subgroup_awaits_room(session, subgroup);
    }
    vec_release(turns);
    if (!ask_ready(session, job) && !ask_pipelined(session, job))
        statement_undo_to(session, mark);
    return session->steps.len > mark.steps;
}

static bool allocate_job(struct session *session, const struct job_info *job)
{
    struct statement_mark mark = statement_mark(session);
    index_vec list = { 0 };
    index_vec fitting = { 0 };
    list_hyper_nodes_for_job(session, job, false, &list);
    double *scores = NEW(double, list.len + 1);
    for (size_t i = 0; i < list.len && !(fitting.len && starts_tier(session, &list, i)); i++) {
        scores[fitting.len] = 0;
        if (list.len == 1 || place_job(session, job, list.at[i], &scores[fitting.len]))
            vec_push(fitting, list.at[i]);
        statement_undo_to(session, mark);
    }
    size_t best = best_scored(session, fitting.at, scores, fitting.len, job->creation_rank);
    bool placed = fitting.len && place_job(session, job, fitting.at[best], scores);
    free(scores);
    vec_release(fitting);
    vec_release(list);
    return placed;
}

/* The topology is to blame only if the job would fit in the whole cluster. */
static void explain_failure(struct session *session, struct job_info *job)
{
    struct statement_mark mark = statement_mark(session);
    job->next = 0;
    for (uint32_t task; (task = turns_peek_task(session, job, TASKS_WITH_REQUESTS)) != NONE; job->next++) {
        struct overrun overrun;
        struct reason reason;
        if (!ask_allocatable(session, task, &overrun)) {
            wait_reason_over_limit(session, job, job->next, &overrun);
            break;
        }
        if (!place_task(session, task, anywhere(session, PLACE_NOW_OR_LATER), &reason)) {
            wait_reason_no_node(session, job, job->next, reason);
            break;
        }
        if (ask_ready(session, job) || (!job_has_minimum(job) && ask_pipelined(session, job))) {
            wait_reason_no_hyper_node(session, job);
            break;
        }
    }
    statement_undo_to(session, mark);
}

void allocate_subgroups(struct session *session, struct job_info *job)
{
    if (!allocate_job(session, job))
        explain_failure(session, job);
    else if (ask_ready(session, job) && turns_peek_task(session, job, TASKS_WITH_REQUESTS) != NONE)
        turns_requeue_job(session, job);
}
