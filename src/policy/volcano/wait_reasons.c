#include "policy/volcano/wait_reasons.h"

#include "policy/common/gang_fit_error.h"
#include "policy/volcano/blockers.h"
#include "policy/volcano/job_message.h"
#include "policy/volcano/tiers.h"

static bool has_wait_reason(const struct session *session, const struct job_info *job)
{
    return job->wait_reason.session == session->number;
}

/* Set the job's reason for this session.  Returns the text to write the message into, or NULL if the engine
 * already has a message for this reason. */
static struct text *begin_wait_reason(const struct session *session, struct job_info *job,
                                      struct reason reason)
{
    struct job_wait_reason *found = &job->wait_reason;
    found->session = session->number;
    found->reason = reason;
    found->schedulable = 0;
    found->fit_error = NONE;
    found->has_message = !reasons_equal(reason, job->reported);
    if (!found->has_message)
        return NULL;
    text_reset(&found->cause);
    text_reset(&found->refusal);
    return &found->cause;
}

static void give_own_reason(struct session *session, uint32_t id, struct reason reason)
{
    session->tasks.at[id].own_reason = reason;
    session->tasks.at[id].own_reason_in = session->number;
    job_of(session, id)->task_reasons_differ = true;
}

/* False if the job already has a reason in this session.  If the job also has its minimum, the task then gets
 * `reason` as its own. */
static bool is_first_rejection(struct session *session, struct job_info *job, size_t position,
                               struct reason reason)
{
    if (!has_wait_reason(session, job))
        return true;
    if (job_has_minimum(job) && !reasons_equal(reason, job->wait_reason.reason))
        give_own_reason(session, job->pending.at[position], reason);
    return false;
}

/* How many tasks got a node in the open statement. 0 if the job is ready, because the statement is then not
 * undone. */
static int32_t count_schedulable(const struct session *session, const struct job_info *job)
{
    int32_t count = 0;
    for (size_t i = session->statement; i < session->steps.len && !ask_ready(session, job); i++)
        count += session->steps.at[i].kind == STEP_ALLOCATE;
    return count;
}

/* If the queue's limit is the whole cluster, the cause is a shortage and not the queue's quota. */
static struct reason reason_for(const struct session *session, const struct overrun *overrun)
{
    const struct catalog *catalog = session->view->catalog;
    if (overrun->queue && overrun->limit < session->view->capacity[overrun->resource] * (1 - 1e-9))
        return (struct reason){ CAUSE_QUOTA, catalog_text(catalog, overrun->queue->spec->name), NEVER };
    return (struct reason){ CAUSE_SHORTAGE, catalog_resource_name(catalog, overrun->resource), NEVER };
}

static void describe_overrun(const struct session *session, const struct overrun *overrun, double needed,
                             struct text *out)
{
    const struct catalog *catalog = session->view->catalog;
    uint32_t resource = overrun->resource;
    const char *name = catalog_resource_name(catalog, resource);
    if (reason_for(session, overrun).cause == CAUSE_QUOTA)
        text_format(out, "the queue %s ran out of %s: it may have %s",
                    catalog_text(catalog, overrun->queue->spec->name), name,
                    quantity_text(resource, overrun->limit).text);
    else
        text_format(out, "the cluster ran out of %s: it has %s", name,
                    quantity_text(resource, session->view->capacity[resource]).text);
    if (!overrun->queue)
        text_format(out, " and admits jobs up to %s", quantity_text(resource, overrun->limit).text);
    text_format(out, ", other jobs take %s, and this one needs %s",
                quantity_text(resource, overrun->taken).text, quantity_text(resource, needed).text);
}

static struct reason too_large(const struct session *session, struct amount need)
{
    return (struct reason){ CAUSE_OVERSIZED, catalog_resource_name(session->view->catalog, need.resource),
                            NEVER };
}

static void describe_oversized(const struct session *session, struct amount need, struct text *out)
{
    text_format(out, "a member needs %s %s, so it is larger than any node",
                quantity_text(need.resource, (double)need.value).text,
                catalog_resource_name(session->view->catalog, need.resource));
}

static void describe_blocker(const struct session *session, const struct job_info *job,
                             const struct overrun *overrun, struct text *out)
{
    const struct catalog *catalog = session->view->catalog;
    const struct job_info *blocker = job->blocker;
    uint32_t resource = overrun->resource;
    text_format(out, "it is behind the enqueued job %s, which ",
                catalog_full_name(catalog, blocker->gang->namespace, blocker->gang->name).text);
    if (blocker->reported.cause == CAUSE_OVERSIZED)
        text_format(out, "can never run, as it is larger than any node that it may use,");
    else
        text_format(out, "cannot start");
    text_format(out, " but counts for %s %s; %s%s admits jobs up to %s, and this one needs %s",
                quantity_text(resource, blocker->inqueue[resource]).text,
                catalog_resource_name(catalog, resource), overrun->queue ? "the queue " : "the cluster",
                overrun->queue ? catalog_text(catalog, overrun->queue->spec->name) : "",
                quantity_text(resource, overrun->limit).text,
                quantity_text(resource, job->min_resources[resource]).text);
}

static void await_opening(struct session *session, struct job_info *job, const struct volcano_queue *queue)
{
    struct reason reason = { CAUSE_CONSTRAINT, "closed queue", NEVER };
    struct text *message = has_wait_reason(session, job) ? NULL : begin_wait_reason(session, job, reason);
    if (message)
        text_format(message, "the queue %s is closed",
                    catalog_text(session->view->catalog, queue->spec->name));
}

void wait_reason_not_enqueued(struct session *session, struct job_info *job, const struct overrun *overrun)
{
    if (overrun->resource == NONE) {
        await_opening(session, job, overrun->queue);
        wait_reason_publish(session, job);
        return;
    }
    struct amount oversized = oversized_member(session, job);
    const struct job_info *blocker = oversized.value ? NULL : stalled_blocker(session, job, overrun);
    struct reason reason = blocker ? because(CAUSE_ENQUEUED) : reason_for(session, overrun);
    if (blocker != job->blocker)
        job->reported.cause = CAUSES;
    job->blocker = blocker;
    struct text *message =
        begin_wait_reason(session, job, oversized.value ? too_large(session, oversized) : reason);
    if (message) {
        if (oversized.value)
            describe_oversized(session, oversized, message);
        else if (blocker)
            describe_blocker(session, job, overrun, message);
        else
            describe_overrun(session, overrun, job->min_resources[overrun->resource], message);
        text_format(&job->wait_reason.refusal, "%s",
                    overrun->queue ? "queue resource quota insufficient" : "resource in cluster is overused");
    }
    wait_reason_publish(session, job);
}

void wait_reason_over_limit(struct session *session, struct job_info *job, size_t position,
                            const struct overrun *overrun)
{
    if (overrun->resource == NONE) {
        await_opening(session, job, overrun->queue);
        return;
    }
    struct amount oversized = oversized_need(session, task_needs(session, job->pending.at[position]));
    struct reason reason = oversized.value ? too_large(session, oversized) : reason_for(session, overrun);
    struct text *message =
        is_first_rejection(session, job, position, reason) ? begin_wait_reason(session, job, reason) : NULL;
    if (!message)
        return;
    struct overrun by_others = *overrun;
    double own = job->allocated[overrun->resource];
    double each = (double)amount_of(task_needs(session, job->pending.at[position]), overrun->resource);
    int32_t missing = job->minimum - count_ready(&job->counts) - job->counts.in[TASK_PIPELINED];
    by_others.taken -= own;
    if (oversized.value)
        describe_oversized(session, oversized, message);
    else
        describe_overrun(session, &by_others, own + each * MAX(missing, 1), message);
    job->wait_reason.schedulable = count_schedulable(session, job);
}

void wait_reason_no_node(struct session *session, struct job_info *job, size_t position, struct reason reason)
{
    if (!is_first_rejection(session, job, position, reason))
        return;
    uint32_t task = job->pending.at[position];
    int32_t fitted = count_ready(&job->counts) + job->counts.in[TASK_PIPELINED];
    struct gang_fit_error fit_error = { task_shape(session, task), reason, fitted,
                                        MAX(job->minimum, fitted + 1) };
    struct text *message =
        begin_wait_reason(session, job, gang_fit_error_reason(session->view, &fit_error, NULL));
    if (!message)
        return;
    gang_fit_error_reason(session->view, &fit_error, message);
    volcano_refusal_message(session->framework, task, &job->wait_reason.refusal);
    job->wait_reason.schedulable = count_schedulable(session, job);
    job->wait_reason.fit_error = (uint32_t)position;
}

void wait_reason_no_hyper_node(struct session *session, struct job_info *job)
{
    const struct volcano_terms *terms = &job->gang->volcano;
    struct reason reason = { CAUSE_CONSTRAINT, "network topology", NEVER };
    struct text *message = has_wait_reason(session, job) ? NULL : begin_wait_reason(session, job, reason);
    if (!message)
        return;
    text_format(message, "the cluster has room for it, but not");
    if (terms->network.mode == NETWORK_HARD &&
        highest_tier(session->network.tree, &terms->network) != ANY_TIER)
        text_format(message, " in one HyperNode of tier %d or lower",
                    highest_tier(session->network.tree, &terms->network));
    else if (terms->subgroups.len == 0)
        text_format(message, " for all its pods at once, which a network topology requires");
    if (terms->subgroups.len)
        text_format(message, " with each subgroup whole and within its tier");
}

void wait_reason_plain(struct session *session, struct job_info *job, struct reason reason,
                       const char *message)
{
    struct text *out = has_wait_reason(session, job) ? NULL : begin_wait_reason(session, job, reason);
    if (out)
        text_format(out, "%s", message);
}

bool wait_reason_copy(struct session *session, struct job_info *job, const struct job_info *equivalent)
{
    const struct job_wait_reason *theirs = &equivalent->wait_reason;
    if (has_wait_reason(session, job) || !has_wait_reason(session, equivalent) ||
        !(theirs->has_message || reasons_equal(theirs->reason, job->reported)))
        return false;
    struct text *message = begin_wait_reason(session, job, theirs->reason);
    if (message) {
        text_append(message, text_string(&theirs->cause), theirs->cause.len);
        text_append(&job->wait_reason.refusal, text_string(&theirs->refusal), theirs->refusal.len);
        job->wait_reason.schedulable = theirs->schedulable;
        job->wait_reason.fit_error = theirs->fit_error;
    }
    return true;
}

static void await_victims(struct session *session, struct job_info *job, const struct volcano_step *step)
{
    struct text *message = begin_wait_reason(session, job, because(CAUSE_VICTIMS));
    const struct run_pod *row = &session->run->pods.at[step->task];
    struct full_name room;
    if (!message)
        return;
    text_format(message, "%d of its pods will have room once others have stopped",
                job->counts.in[TASK_PIPELINED]);
    text_format(
        &job->wait_reason.refusal,
        "Pod %s/%s can possibly be assigned to %s, once resource is released and minAvailable is satisfied",
        catalog_text(session->view->catalog, row->namespace), run_pod_name(session->run, row, &room),
        catalog_node_name(session->view->catalog, step->node));
}

void wait_reasons_note_pipelines(struct session *session)
{
    if (session->evicted + session->room.stopping.entries == 0)
        return;
    EACH (step, session->steps) {
        struct job_info *job = job_of(session, step->task);
        const struct task_counts *counts = &job->counts;
        if (step->kind != STEP_PIPELINE ||
            (has_wait_reason(session, job) && job->wait_reason.reason.cause == CAUSE_VICTIMS) ||
            count_placed(counts) + counts->in[TASK_PIPELINED] < job->minimum)
            continue;
        if (has_wait_reason(session, job) && job_has_minimum(job) && counts->in[TASK_PENDING])
            give_own_reason(session, step->task, because(CAUSE_VICTIMS));
        else
            await_victims(session, job, step);
    }
}

/* Find the reason for a job that no action refused in this session. */
static void explain_untried(struct session *session, struct job_info *job)
{
    const struct task_counts *counts = &job->counts;
    bool gated = false;
    EACH (id, job->pending)
        gated |= task_shape(session, *id)->spec->gated;
    if (!ask_valid(session, job)) {
        int32_t pods = count_ready(counts) + counts->in[TASK_PENDING];
        struct text *message = begin_wait_reason(session, job, because(CAUSE_GANG));
        if (message)
            text_format(message, "it has %d pod%s, and needs %d%s", pods, pods == 1 ? "" : "s", job->minimum,
                        job->role_count > 1 ? ", including each task's own minimum" : "");
    } else if (gated) {
        wait_reason_plain(session, job, because(CAUSE_GATED), "some of its pods have scheduling gates");
    } else if (job->enqueued_in == session->number) {
        wait_reason_plain(session, job, because(CAUSE_SESSION), "it has only just been enqueued");
    } else {
        wait_reason_plain(session, job, (struct reason){ CAUSE_CONSTRAINT, "actions", NEVER },
                          counts->best_effort
                              ? "its pods request nothing, and only the action backfill places such pods"
                              : "no action binds its pods: allocate is missing, or comes after preempt");
    }
}

static void report_wait_reason(struct session *session, struct job_info *job)
{
    const struct job_wait_reason *found = &job->wait_reason;
    struct text *message = &session->message;
    text_reset(message);
    text_format(message, "%s. Volcano says: ", text_string(&found->cause));
    if (found->fit_error == NONE && found->refusal.len)
        text_format(message, "%s", text_string(&found->refusal));
    else
        volcano_job_message(session, job, message);
    session->gave_wait_reason = true;
    job->reported = found->reason;
    job->reported.seen = session->now;
    engine_set_quoted_wait_reason(session->engine, job->id, job->reported, text_string(message),
                                  found->cause.len);
}

static bool is_about_nodes(enum cause cause)
{
    return cause == CAUSE_SHORTAGE || cause == CAUSE_FRAGMENTATION || cause == CAUSE_CONSTRAINT ||
           cause == CAUSE_VICTIMS || cause == CAUSE_OVERSIZED;
}

static void charge_tasks(struct session *session, struct job_info *job)
{
    job->charged = job->wait_reason.reason;
    job->task_reasons_differ = false;
    EACH (id, job->pending) {
        struct volcano_task *task = &session->tasks.at[*id];
        if (task->state != TASK_PENDING)
            continue;
        struct reason reason = task->own_reason_in == session->number ? task->own_reason : job->charged;
        if (task_shape(session, *id)->spec->gated)
            reason = because(CAUSE_GATED);
        job->task_reasons_differ |= !reasons_equal(reason, job->charged);
        if (reasons_equal(reason, task->reason))
            continue;
        wait_reason_account(session, *id);
        task->reason = reason;
        /* `explain` looks at the nodes as they were at `seen`.  The nodes alone cannot show why a whole gang
         * or a queue had no room, so `seen` is NEVER in those cases. */
        bool shows_on_nodes = job->minimum <= count_ready(&job->counts) + 1 && is_about_nodes(reason.cause);
        task->reason.seen = shows_on_nodes ? session->now : NEVER;
    }
}

void wait_reason_publish(struct session *session, struct job_info *job)
{
    if (job->counts.in[TASK_PENDING] == 0 && !job->held) {
        job->reported.cause = CAUSES;
        return;
    }
    if (!has_wait_reason(session, job))
        explain_untried(session, job);
    if (!reasons_equal(job->wait_reason.reason, job->reported))
        report_wait_reason(session, job);
    if (job->task_reasons_differ || !reasons_equal(job->wait_reason.reason, job->charged))
        charge_tasks(session, job);
}

void wait_reason_job_unseen(struct session *session, struct job_info *job)
{
    job->reported = because(CAUSE_SESSION);
    engine_set_gang_wait_reason(session->engine, job->id, job->reported, "Volcano had not looked at it yet");
}

void wait_reason_task_unseen(struct session *session, uint32_t task)
{
    struct job_info *job = job_of(session, task);
    session->tasks.at[task].reason = because(CAUSE_SESSION);
    session->tasks.at[task].decided = NEVER;
    job->task_reasons_differ = true;
    if (job->counts.in[TASK_PENDING] > 1)
        return;
    job->reported.cause = CAUSES;
    if (job->gang->batch)
        wait_reason_job_unseen(session, job);
}

static void charge(struct session *session, uint32_t task, struct reason reason, usec until)
{
    run_charge(session->run, task, reason, MIN(until, engine_now(session->engine)));
}

void wait_reason_account(struct session *session, uint32_t id)
{
    const struct volcano_task *task = &session->tasks.at[id];
    if (task->state == TASK_PENDING)
        session->run->pods.at[id].attempts = session->eventful_sessions - task->sessions_before;
    if (task->reason.cause == CAUSE_SESSION && session->run->pods.at[id].accounted_to < session->outage_to) {
        charge(session, id, task->reason, MIN(session->outage_from, task->decided));
        charge(session, id, because(CAUSE_OUTAGE), MIN(session->outage_to, task->decided));
    }
    charge(session, id, task->reason, task->decided);
    if (task->decided == NEVER)
        return;
    charge(session, id, because(CAUSE_BEHIND), task->turn);
    charge(session, id, because(CAUSE_SCHEDULING), task->committed);
    charge(session, id, because(CAUSE_REQUEST_LIMIT), task->sent);
    charge(session, id, because(CAUSE_SCHEDULING), NEVER);
}
