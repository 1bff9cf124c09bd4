/* bundles.c - choose the victims of gangpreempt and gangreclaim
 *
 * A job's tasks in one HyperNode form up to two bundles: those that the job can lose and keep its minimum,
 * and the rest.  Every job's surplus goes before any gang is broken. */
#include <math.h>

#include "policy/volcano/actions/actions.h"

struct choosing {
    struct session *session;
    const struct job_info *evictor;
    enum step_kind kind;
};

static bool is_candidate(const struct choosing *choosing, uint32_t id)
{
    const struct volcano_task *task = &choosing->session->tasks.at[id];
    const struct job_info *evictor = choosing->evictor;
    if (task->state != TASK_RUNNING && (task->state != TASK_BOUND || choosing->kind == STEP_RECLAIM))
        return false;
    const struct job_info *job = job_of(choosing->session, id);
    if (!task->preemptable || job->gang->volcano.unpreemptable)
        return false;
    return choosing->kind == STEP_RECLAIM ? job->queue != evictor->queue && job->queue->spec->reclaimable
                                          : job->queue == evictor->queue && job->priority < evictor->priority;
}

/* Whether the task's subgroup is already broken, or its policy has a subgroup to spare.  `taken` lists the
 * job's tasks that are to go. */
static bool can_lose_subgroup(const struct session *session, uint32_t task, const index_vec *taken)
{
    const struct job_info *job = job_of(session, task);
    if (job->gang->volcano.subgroups.len == 0)
        return true;
    const struct subgroup *own = &job->subgroups.at[session->tasks.at[task].subgroup];
    int32_t whole = 0;
    EACH (subgroup, job->subgroups) {
        bool is_whole = count_placed(&subgroup->counts) >= subgroup->minimum;
        EACH (id, *taken)
            is_whole &= &job->subgroups.at[session->tasks.at[*id].subgroup] != subgroup;
        if (subgroup == own && !is_whole)
            return true;
        whole += is_whole && subgroup->policy == own->policy;
    }
    return whole > (own->policy ? own->policy->minimum : 0);
}

/* A job that is already below its minimum has nothing to protect. */
static bool is_surplus(const struct session *session, uint32_t task, const index_vec *taken)
{
    const struct job_info *job = job_of(session, task);
    const struct volcano_role *role = &job->roles[session->tasks.at[task].role];
    int32_t spare_in_role = count_placed(&role->counts) - role->minimum;
    if (count_ready(&job->counts) < job->minimum)
        return true;
    EACH (id, *taken)
        spare_in_role -= session->tasks.at[*id].role == session->tasks.at[task].role;
    return count_ready(&job->counts) - (int32_t)taken->len > job->minimum &&
           (!job->checks_role_minimums || spare_in_role > 0) && can_lose_subgroup(session, task, taken);
}

static double yield_of(struct session *session, const struct bundle *bundle, const double *need)
{
    double freed = 0;
    double disrupted = 0;
    session_want(session, bundle->tasks.at, bundle->tasks.len);
    EACH_RESOURCE (resource, session) {
        if (need[resource] <= 0)
            continue;
        freed += MIN(session->wanted[resource] / need[resource], 1);
        disrupted += bundle->job->requested[resource] / need[resource];
    }
    return bundle->breaks_gang && disrupted > 0 ? freed / disrupted : INFINITY;
}

/* Divide the tasks of one job, the most expendable first.  Releases `tasks`. */
static void divide(struct session *session, index_vec *tasks, const double *need, bundles *list)
{
    const struct job_info *job = job_of(session, *vec_address(*tasks, 0));
    struct bundle halves[] = { { .job = job }, { .job = job, .breaks_gang = true } };
    sort_tasks(session, tasks);
    for (size_t i = tasks->len; i-- > 0;) {
        struct bundle *bundle = &halves[!is_surplus(session, tasks->at[i], &halves[0].tasks)];
        vec_push(bundle->tasks, tasks->at[i]);
    }
    for (size_t i = 0; i < ARRAY_LEN(halves); i++) {
        halves[i].yield = yield_of(session, &halves[i], need);
        if (halves[i].tasks.len)
            vec_push(*list, halves[i]);
    }
    vec_release(*tasks);
}

static bundles collect(const struct choosing *choosing, const double *need, uint32_t hyper_node)
{
    struct session *session = choosing->session;
    VEC(index_vec) by_job = { 0 };
    struct map positions = { 0 };
    bundles list = { 0 };
    EACH (node, session->network.at[hyper_node].nodes) {
        EACH (id, session->view->pods_on_node[*node]) {
            if (!is_candidate(choosing, *id))
                continue;
            uint32_t job = session->tasks.at[*id].job;
            if (map_index(&positions, job) == NONE) {
                map_set_index(&positions, job, by_job.len);
                vec_push(by_job, (index_vec){ 0 });
            }
            index_vec *tasks = vec_address(by_job, map_index(&positions, job));
            vec_push(*tasks, *id);
        }
    }
    EACH (tasks, by_job)
        divide(session, tasks, need, &list);
    vec_release(by_job);
    map_release(&positions);
    return list;
}

static int by_eviction_order(const void *left, const void *right, void *context)
{
    const struct choosing *choosing = context;
    const struct catalog *catalog = choosing->session->view->catalog;
    const struct bundle *a = left;
    const struct bundle *b = right;
    if (a->breaks_gang != b->breaks_gang)
        return COMPARE(a->breaks_gang, b->breaks_gang);
    if (choosing->kind == STEP_PREEMPT)
        return order_jobs(choosing->session, b->job->id, a->job->id);
    if (a->job->queue != b->job->queue)
        return order_victim_queues(choosing->session, a->job->queue, b->job->queue, choosing->evictor->queue);
    int order = COMPARE(b->yield, a->yield);
    order = order ? order
                  : strcmp(catalog_text(catalog, a->job->gang->namespace),
                           catalog_text(catalog, b->job->gang->namespace));
    order =
        order ? order
              : strcmp(catalog_text(catalog, a->job->gang->name), catalog_text(catalog, b->job->gang->name));
    return order ? order : COMPARE(a->job->id, b->job->id);
}

/* Keep what the plugins allow: any part of a surplus, but the rest of a gang only whole.  The session's
 * `victims` are in the order of the bundles. */
static void keep_allowed(const struct session *session, bundles *list, bool may_break_gangs)
{
    const index_vec *allowed = &session->victims;
    size_t next = 0;
    size_t kept = 0;
    EACH (bundle, *list) {
        size_t count = 0;
        EACH (id, bundle->tasks)
            if (next < allowed->len && allowed->at[next] == *id)
                bundle->tasks.at[count++] = allowed->at[next++];
        if (bundle->breaks_gang ? count == bundle->tasks.len && may_break_gangs : count > 0) {
            bundle->tasks.len = count;
            list->at[kept++] = *bundle;
        } else {
            vec_release(bundle->tasks);
        }
    }
    list->len = kept;
}

bundles bundles_for(struct session *session, uint32_t task, const double *need, uint32_t hyper_node,
                    enum step_kind kind)
{
    const struct volcano_conf *conf = &session->volcano->conf;
    struct choosing choosing = { session, job_of(session, task), kind };
    bundles list = collect(&choosing, need, hyper_node);
    vec_sort_with(list, by_eviction_order, &choosing);
    session->candidates.len = 0;
    EACH (bundle, list)
        EACH (id, bundle->tasks)
            vec_push(session->candidates, *id);
    ask_victims(session, kind == STEP_PREEMPT ? ASK_GANG_PREEMPTABLE : ASK_GANG_RECLAIMABLE, task);
    keep_allowed(session, &list,
                 kind == STEP_PREEMPT ? conf->gangpreempt_breaks_gangs : conf->gangreclaim_breaks_gangs);
    return list;
}

void bundles_release(bundles *list)
{
    EACH (bundle, *list)
        vec_release(bundle->tasks);
    vec_release(*list);
}
