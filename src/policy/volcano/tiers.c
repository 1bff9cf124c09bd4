#include "policy/volcano/tiers.h"

/* `about` is an extra argument: by_victim gets the evicting task there. */
typedef int order_function(const struct session *session, uint32_t a, uint32_t b, uint32_t about);

static int order_jobs_by_plugins(const struct session *session, uint32_t a, uint32_t b)
{
    EACH (call, session->asked[ASK_JOB_ORDER]) {
        int order = (*call)->plugin->job_order(*call, session->jobs[a], session->jobs[b]);
        if (order)
            return order;
    }
    return 0;
}

int order_jobs(const struct session *session, uint32_t a, uint32_t b)
{
    int order = order_jobs_by_plugins(session, a, b);
    return order ? order : COMPARE(session->jobs[a]->creation_rank, session->jobs[b]->creation_rank);
}

int order_subgroups(const struct session *session, const struct subgroup *a, const struct subgroup *b)
{
    int order = 0;
    EACH (call, session->asked[ASK_SUBGROUP_ORDER])
        order = order ? order : (*call)->plugin->subgroup_order(*call, a, b);
    order = order ? order : COMPARE(a->number, b->number);
    return order ? order : COMPARE(a, b);
}

int order_queues(const struct session *session, uint32_t a, uint32_t b)
{
    EACH (call, session->asked[ASK_QUEUE_ORDER]) {
        int order = (*call)->plugin->queue_order(*call, &session->queues[a], &session->queues[b]);
        if (order)
            return order;
    }
    return COMPARE(a, b);
}

/* Volcano breaks the last tie by UID. podsim breaks it by name. */
static int by_task(const struct session *session, uint32_t a, uint32_t b, uint32_t about)
{
    (void)about;
    const struct trace *trace = session->run->trace;
    const struct run_pod *left = &session->run->pods.at[a];
    const struct run_pod *right = &session->run->pods.at[b];
    int order = 0;
    EACH (call, session->asked[ASK_TASK_ORDER])
        order = order ? order : (*call)->plugin->task_order(*call, a, b);
    order = order ? order : COMPARE(session->tasks.at[a].index, session->tasks.at[b].index);
    order = order ? order
                  : COMPARE(round_down(trace->origin + left->created, SECOND),
                            round_down(trace->origin + right->created, SECOND));
    if (order == 0 && left->name != right->name)
        order = strcmp(catalog_text(&trace->catalog, left->name), catalog_text(&trace->catalog, right->name));
    return order ? order : COMPARE(a, b);
}

static int by_job(const struct session *session, uint32_t a, uint32_t b, uint32_t about)
{
    (void)about;
    return order_jobs(session, a, b);
}

static int by_queue(const struct session *session, uint32_t a, uint32_t b, uint32_t about)
{
    (void)about;
    return order_queues(session, a, b);
}

int order_victim_queues(const struct session *session, const struct volcano_queue *a,
                        const struct volcano_queue *b, const struct volcano_queue *reclaimer)
{
    int order = 0;
    EACH (call, session->calls)
        if (order == 0 && call->plugin->victim_queue_order)
            order = call->plugin->victim_queue_order(call, a, b, reclaimer);
    return order ? order : order_queues(session, b->id, a->id);
}

static int by_victim(const struct session *session, uint32_t a, uint32_t b, uint32_t evictor)
{
    const struct job_info *left = job_of(session, a);
    const struct job_info *right = job_of(session, b);
    if (left->queue != right->queue)
        return order_victim_queues(session, left->queue, right->queue, job_of(session, evictor)->queue);
    int order = left == right ? 0 : order_jobs_by_plugins(session, right->id, left->id);
    return order ? order : by_task(session, b, a, 0);
}

/* Binary insertion sort, because the lists are kept from one session to the next and change little. */
static void sort(const struct session *session, index_vec *list, order_function *order, uint32_t about)
{
    for (size_t next = 1; next < list->len; next++) {
        uint32_t item = list->at[next];
        if (order(session, list->at[next - 1], item, about) <= 0)
            continue;
        size_t low = 0;
        for (size_t high = next - 1; low < high;) {
            size_t middle = (low + high) / 2;
            if (order(session, list->at[middle], item, about) <= 0)
                low = middle + 1;
            else
                high = middle;
        }
        memmove(list->at + low + 1, list->at + low, (next - low) * sizeof item);
        list->at[low] = item;
    }
}

void sort_jobs(const struct session *session, index_vec *jobs)
{
    sort(session, jobs, by_job, 0);
}

void sort_tasks(const struct session *session, index_vec *tasks)
{
    sort(session, tasks, by_task, 0);
}

void sort_queues(const struct session *session, index_vec *queues)
{
    sort(session, queues, by_queue, 0);
}

bool ask_valid(const struct session *session, const struct job_info *job)
{
    EACH (call, session->asked[ASK_VALID])
        if (!(*call)->plugin->valid(*call, job))
            return false;
    return true;
}

bool ask_ready(const struct session *session, const struct job_info *job)
{
    EACH (call, session->asked[ASK_READY])
        if (!(*call)->plugin->ready(*call, job))
            return false;
    return true;
}

bool ask_allocatable(const struct session *session, uint32_t task, struct overrun *overrun)
{
    EACH (call, session->asked[ASK_ALLOCATABLE])
        if (!(*call)->plugin->allocatable(*call, task, overrun))
            return false;
    return true;
}

bool ask_preemptive(struct session *session, const uint32_t *tasks, size_t count)
{
    session_want(session, tasks, count);
    EACH (call, session->asked[ASK_PREEMPTIVE])
        if (!(*call)->plugin->preemptive(*call, job_of(session, tasks[0])->queue, session->wanted))
            return false;
    return true;
}

bool ask_subgroup_ready(const struct session *session, const struct subgroup *subgroup)
{
    if (subgroup->job->gang->volcano.subgroups.len == 0)
        return ask_ready(session, subgroup->job);
    EACH (call, session->asked[ASK_SUBGROUP_READY])
        if (!(*call)->plugin->subgroup_ready(subgroup))
            return false;
    return true;
}

bool ask_subgroup_pipelined(const struct session *session, const struct subgroup *subgroup)
{
    if (subgroup->job->gang->volcano.subgroups.len == 0)
        return ask_pipelined(session, subgroup->job);
    EACH (call, session->asked[ASK_SUBGROUP_PIPELINED])
        if (!(*call)->plugin->subgroup_pipelined(subgroup))
            return false;
    return true;
}

bool ask_overused(const struct session *session, const struct volcano_queue *queue)
{
    EACH (call, session->asked[ASK_OVERUSED])
        if ((*call)->plugin->overused(*call, queue))
            return true;
    return false;
}

static bool hold_vote(const struct session *session, enum volcano_function function,
                      const struct job_info *job, struct overrun *overrun)
{
    size_t permitted_in = SIZE_MAX;
    EACH (call, session->asked[function]) {
        if ((*call)->tier > permitted_in)
            break;
        enum vote vote = function == ASK_PIPELINED ? (*call)->plugin->pipelined(*call, job)
                                                   : (*call)->plugin->enqueueable(*call, job, overrun);
        if (vote == VOTE_REJECT)
            return false;
        permitted_in = vote == VOTE_PERMIT ? (*call)->tier : permitted_in;
    }
    return true;
}

bool ask_enqueueable(const struct session *session, const struct job_info *job, struct overrun *overrun)
{
    return hold_vote(session, ASK_ENQUEUEABLE, job, overrun);
}

bool ask_pipelined(const struct session *session, const struct job_info *job)
{
    return hold_vote(session, ASK_PIPELINED, job, NULL);
}

bool ask_starving(const struct session *session, const struct job_info *job)
{
    const volcano_calls *calls = &session->asked[ASK_STARVING];
    EACH (call, *calls)
        if ((*call)->tier == calls->at[0]->tier && !(*call)->plugin->starving(*call, job))
            return false;
    return calls->len > 0;
}

static void intersect(index_vec *victims, const index_vec *answer)
{
    size_t kept = 0;
    EACH (victim, *victims)
        if (index_vec_has(answer, *victim))
            victims->at[kept++] = *victim;
    victims->len = kept;
}

void every_candidate(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                     index_vec *victims)
{
    (void)call, (void)task;
    EACH (candidate, *candidates)
        vec_push(*victims, *candidate);
}

static victim_function *victim_function_of(const struct volcano_plugin *plugin,
                                           enum volcano_function function)
{
    if (function == ASK_GANG_PREEMPTABLE || function == ASK_GANG_RECLAIMABLE)
        return function == ASK_GANG_PREEMPTABLE ? plugin->gang_preemptable : plugin->gang_reclaimable;
    return function == ASK_PREEMPTABLE ? plugin->preemptable : plugin->reclaimable;
}

/* Two quirks of Volcano are kept.  If a plugin returns no victims, the rest of its tier is skipped, but the
 * next tier is still asked.  If the intersection of two answers is empty, the next plugin's answer is taken
 * whole.
 *
 * Volcano passes the candidates in hash order. podsim passes them in the order in which it would evict
 * them. */
void ask_victims(struct session *session, enum volcano_function function, uint32_t task)
{
    size_t tier = SIZE_MAX;
    bool tier_is_over = false;
    bool keeps_order = function == ASK_GANG_PREEMPTABLE || function == ASK_GANG_RECLAIMABLE;
    bool sorted = keeps_order;
    session->victims.len = 0;
    EACH (call, session->asked[function]) {
        const struct volcano_plugin *plugin = (*call)->plugin;
        if (session->candidates.len == 0 || ((*call)->tier != tier && session->victims.len))
            break;
        if ((*call)->tier == tier && tier_is_over)
            continue;
        tier = (*call)->tier;
        if (!sorted && !plugin->checks_victims_separately)
            sort(session, &session->candidates, by_victim, task);
        sorted |= !plugin->checks_victims_separately;
        index_vec *answer = session->victims.len ? &session->answer : &session->victims;
        answer->len = 0;
        victim_function_of(plugin, function)(*call, task, &session->candidates, answer);
        tier_is_over = answer->len == 0;
        if (answer == &session->answer)
            intersect(&session->victims, answer);
    }
    if (!keeps_order)
        sort(session, &session->victims, by_victim, task);
}
