/* wait_reasons.c - why a job is not admitted, with the amounts from when it was refused */
#include "policy/kueue/controller.h"

static struct full_name name_of(const struct kueue *kueue, uint32_t job)
{
    return catalog_full_name(kueue->catalog, gang_of(kueue, job)->namespace, gang_of(kueue, job)->name);
}

struct reason quota_reason(const struct kueue *kueue, uint32_t job)
{
    return (struct reason){ CAUSE_QUOTA, catalog_text(kueue->run->catalog, queue_of(kueue, job)->name),
                            NEVER };
}

static struct pending_class *pending_class_of(struct kueue *kueue, uint32_t job)
{
    return &kueue->pending_classes.at[kueue->jobs.at[job].pending_class];
}

/* Set the wait reason of `head`, and of the jobs in its class's `unexplained` from index `first` on. */
static void explain_class(struct kueue *kueue, uint32_t head, size_t first, struct reason reason,
                          const char *message)
{
    const struct pending_class *pending_class = pending_class_of(kueue, head);
    struct text behind = { 0 };
    if (queue_of(kueue, head)->strict) {
        text_format(&behind, "it is behind %s in a StrictFIFO queue, and for that job, ",
                    name_of(kueue, head).text);
        run_set_queue_head(kueue->run, quota_reason(kueue, head).detail, kueue->jobs.at[head].gang);
    }
    text_format(&behind, "%s", message);
    for (size_t i = first; i < pending_class->unexplained.len; i++)
        if (kueue->jobs.at[pending_class->unexplained.at[i]].phase == JOB_PENDING &&
            pending_class->unexplained.at[i] != head)
            engine_set_gang_wait_reason(kueue->engine, kueue->jobs.at[pending_class->unexplained.at[i]].gang,
                                        reason, text_string(&behind));
    engine_set_gang_wait_reason(kueue->engine, kueue->jobs.at[head].gang, reason, message);
    text_release(&behind);
}

static void explain_refusal(struct kueue *kueue, uint32_t head, struct reason reason, const char *message)
{
    struct pending_class *pending_class = pending_class_of(kueue, head);
    explain_class(kueue, head, 0, reason, message);
    pending_class->unexplained.len = pending_class->explained_as_blocked = 0;
}

/* A job that has quota and a flavor, and yet is refused, has found no room in the flavor's topology. */
static struct reason reason_of_refusal(const struct kueue *kueue, const struct cycle_entry *entry)
{
    if (entry->lacks_flavor)
        return (struct reason){ CAUSE_CONSTRAINT, "ResourceFlavor", NEVER };
    if (!entry->lacks_quota && entry->fit != FIT_NOW && job_needs_topology(kueue, entry->job))
        return (struct reason){ CAUSE_CONSTRAINT, "Topology", NEVER };
    return quota_reason(kueue, entry->job);
}

void explain_class_short(struct kueue *kueue, uint32_t head)
{
    if (pending_class_of(kueue, head)->explained_head == head)
        return;
    struct cycle_entry entry = { .job = head };
    struct text why = { 0 };
    cycle_entry_assign(kueue, &entry, gang_of(kueue, head)->kueue.min_count, &why);
    if (entry.victims.len)
        text_format(&why, "; it preempts %s%s", name_of(kueue, entry.victims.at[0]).text,
                    entry.victims.len > 1 ? " and others" : "");
    pending_class_of(kueue, head)->refusal_reason = reason_of_refusal(kueue, &entry);
    explain_refusal(kueue, head, pending_class_of(kueue, head)->refusal_reason, text_string(&why));
    pending_class_of(kueue, head)->explained_head = head;
    free(pending_class_of(kueue, head)->refusal);
    pending_class_of(kueue, head)->refusal = mem_string(text_string(&why));
    text_release(&why);
    cycle_entry_release(&entry);
}

void explain_class_passed_over(struct kueue *kueue, uint32_t head)
{
    if (pending_class_of(kueue, head)->explained_head != head)
        explain_refusal(kueue, head, quota_reason(kueue, head),
                        "the quota that it would take is kept for the head of another queue");
}

void explain_class_blocked(struct kueue *kueue, uint32_t head)
{
    struct pending_class *pending_class = pending_class_of(kueue, head);
    struct text why = { 0 };
    text_format(&why, "waitForPodsReady blocks admission until every pod of %s is running",
                name_of(kueue, kueue->unready.at[0]).text);
    explain_class(kueue, head, pending_class->explained_as_blocked, because(CAUSE_RESERVED),
                  text_string(&why));
    pending_class->explained_as_blocked = pending_class->unexplained.len;
    pending_class->explained_head = NONE;
    text_release(&why);
}

/* The cause, other than quota, for which the pod waited longest.  CAUSE_GANG if there is none. */
static struct reason main_cause(const struct run *run, uint32_t pod)
{
    const struct run_wait *longest = NULL;
    for (uint32_t block = pod == NONE ? NONE : run->pods.at[pod].first_wait; block != NONE;
         block = run->waits.at[block].next)
        if (run->waits.at[block].reason.cause != CAUSE_QUOTA &&
            (!longest || run->waits.at[block].duration > longest->duration))
            longest = &run->waits.at[block];
    return longest ? longest->reason : because(CAUSE_GANG);
}

void explain_timed_out(struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    struct text why = { 0 };
    text_format(&why, "only %d of its %d pods were ready after waitForPodsReady's %s; ", job->running_then,
                kueue->run->trace->demand.gangs.at[id].size,
                duration_text(kueue->setup->readiness.timeout).text);
    if (job->phase == JOB_INACTIVE)
        text_format(&why, "it is deactivated, as backoffLimitCount is %d",
                    kueue->setup->readiness.most_requeues);
    else
        text_format(&why, "it has been evicted for that %d time%s", job->timeouts,
                    job->timeouts == 1 ? "" : "s");
    engine_set_gang_wait_reason(kueue->engine, id, main_cause(kueue->run, job->unplaced), text_string(&why));
    text_release(&why);
}

void explain_checks(struct kueue *kueue, uint32_t id)
{
    struct text why = { 0 };
    text_format(&why, "it has quota in queue %s, whose admission checks take %s",
                quota_reason(kueue, id).detail, duration_text(kueue->check_delay).text);
    engine_set_gang_wait_reason(kueue->engine, kueue->jobs.at[id].gang, because(CAUSE_ADMISSION),
                                text_string(&why));
    text_release(&why);
}

bool explain_if_inadmissible(struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    const struct kueue_terms *terms = &gang_of(kueue, id)->kueue;
    const char *queue = quota_reason(kueue, id).detail;
    struct text why = { 0 };
    if (job->plan.broken_reference)
        text_format(&why, "%s", catalog_text(kueue->catalog, job->plan.broken_reference));
    else if (cluster_stop_of(kueue, id))
        text_format(&why, "queue %s admits nothing, because of its stopPolicy", queue);
    else if (local_stop_of(kueue, id))
        text_format(&why, "LocalQueue %s admits nothing, because of its stopPolicy",
                    catalog_text(kueue->catalog, kueue->setup->local_queues.at[job->plan.local_queue].name));
    else if (queue_of(kueue, id)->namespaces.matches_nothing)
        text_format(&why,
                    "queue %s admits nothing, as it has no namespaceSelector; {} selects every namespace",
                    queue);
    else if (job->plan.namespace_excluded)
        text_format(&why, "queue %s has a namespaceSelector that leaves out the job's namespace", queue);
    else if (terms->is_deactivated)
        text_format(&why, "its Workload is deactivated: spec.active is false");
    else if (terms->max_execution && job->executed >= terms->max_execution)
        text_format(&why, "it is deactivated, as it has run for its maximum execution time of %s",
                    duration_text(terms->max_execution).text);
    bool is_inadmissible = why.len > 0;
    if (is_inadmissible) /* more quota would not help */
        engine_set_gang_wait_reason(kueue->engine, job->gang, because(CAUSE_ADMISSION), text_string(&why));
    text_release(&why);
    return is_inadmissible;
}
