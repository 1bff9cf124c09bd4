#include "analysis/fit/outcomes.h"

#include "base/samples.h"

static int32_t pods_at_once(const struct step *step)
{
    int32_t completions = step->workload.spec->completions;
    return completions < 0 ? step->workload.replicas : MIN(step->workload.replicas, completions);
}

usec cron_run_length(const struct trace *trace, const struct fit_item *item)
{
    const struct workload *job = &trace->demand.workloads.at[item->workloads.at[0]];
    int32_t at_once = MAX(1, pods_at_once(item->step));
    double rounds = MAX(1, (job->size + at_once - 1) / at_once);
    usec run_time = job->revisions.at[0].run_time;
    usec length = run_time == NEVER ? NEVER : (usec)MIN((double)run_time * rounds, (double)LONGEST);
    return MIN(length, item->step->workload.spec->deadline);
}

/* Set the item's overlap, and return the shortest time between two of its runs. */
static usec measure_schedule(struct fit_item *item, const struct trace *trace)
{
    const struct workload *jobs = trace->demand.workloads.at;
    const uint32_t *runs = item->workloads.at;
    usec length = cron_run_length(trace, item);
    usec interval = NEVER;
    item->overlap = 1;
    /* A run that was missed before the snapshot starts at once, which is no measure of the schedule. */
    size_t first = item->workloads.len > 1 && jobs[runs[0]].submitted == item->from;
    for (size_t oldest = first, i = first + 1; i < item->workloads.len; i++) {
        interval = MIN(interval, jobs[runs[i]].submitted - jobs[runs[i - 1]].submitted);
        while (oldest < i && jobs[runs[i]].submitted - jobs[runs[oldest]].submitted >= length)
            oldest++;
        if (jobs[runs[i]].cron_run.concurrency == CONCURRENCY_ALLOW)
            item->overlap = MAX(item->overlap, (int64_t)(i - oldest + 1));
    }
    return interval;
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(*(const usec *)left, *(const usec *)right);
}

/* The most of the item's pods that had nodes at one time. */
static int64_t most_placed(const struct fit_item *item, const struct run *run)
{
    samples bindings = { 0 };
    samples ends = { 0 };
    int64_t most = 0;
    EACH (id, item->run_pods) {
        const struct run_pod *pod = &run->pods.at[*id];
        usec leaves = MIN(pod->stopping, pod->ended);
        if (pod->scheduled != NEVER && leaves > item->from && (pod->started != NEVER || leaves == NEVER)) {
            vec_push(bindings, pod->scheduled);
            vec_push(ends, leaves);
        }
    }
    vec_sort(bindings, compare_times);
    vec_sort(ends, compare_times);
    for (size_t bound = 0, ended = 0; bound < bindings.len; bound++) {
        while (ended < bound && ends.at[ended] <= bindings.at[bound])
            ended++;
        most = MAX(most, (int64_t)(bound + 1 - ended));
    }
    vec_release(bindings);
    vec_release(ends);
    return most;
}

/* What the pods of a job, or single pods, went through. */
struct pod_fates {
    usec first_start;
    usec last_given_up; /* when a pod that never got a node was last removed, or NEVER */
    bool is_waiting, was_rejected;
};

static struct pod_fates follow_pods(struct fit_item *item, const struct run *run)
{
    struct pod_fates fates = { NEVER, NEVER, false, false };
    EACH (id, item->run_pods) {
        const struct run_pod *pod = &run->pods.at[*id];
        usec since = MAX(item->from, pod->created - pod->extras->held);
        usec wait = run_wait_end(run, pod) - since;
        if (MIN(pod->stopping, pod->ended) <= item->from && pod->created < item->from) {
            item->replaced += pod->stopping == item->from;
            continue;
        }
        fates.first_start = MIN(fates.first_start, pod->started);
        fates.is_waiting |= pod->scheduled == NEVER && run_pod_is_active(pod);
        fates.was_rejected |= pod->outcome == OUTCOME_FAILED && pod->started == NEVER && pod->node != NONE;
        if (pod->scheduled == NEVER && !run_pod_is_active(pod))
            fates.last_given_up = MAX(since, run_wait_end(run, pod) - 1);
        if (wait > item->longest_wait) {
            item->longest_wait = wait;
            item->stuck_at = since + wait / 2;
        }
    }
    return fates;
}

static int64_t pods_wanted(const struct fit_item *item, const struct demand *demand)
{
    int64_t wanted = 0;
    if (item->step && demand->workloads.at[item->workloads.at[0]].kind == KIND_JOB)
        return pods_at_once(item->step) * MAX(1, item->overlap);
    EACH (index, item->workloads) {
        const struct workload *workload = &demand->workloads.at[*index];
        if (workload->submitted >= demand->workloads.at[item->workloads.at[0]].submitted &&
            workload->gang != NONE)
            wanted += demand->gangs.at[workload->gang].size;
    }
    return wanted;
}

static bool is_suspended(const struct fit_item *item, const struct demand *demand)
{
    return item->step && item->step->workload.spec->paused &&
           !(item->gangs.len && demand->gangs.at[item->gangs.at[0]].local_queue);
}

/* The pods of an operator's job work together, so one that gets room only when another ends comes too late.
 */
static bool waits_for_own_pods(struct fit_item *item, const struct run *run)
{
    usec since = item->stuck_at - item->longest_wait / 2;
    EACH (id, item->run_pods) {
        const struct run_pod *pod = &run->pods.at[*id];
        if (pod->outcome == OUTCOME_SUCCEEDED && pod->ended > since + SECOND &&
            pod->ended <= since + item->longest_wait) {
            item->stuck_at = pod->ended - 1;
            return true;
        }
    }
    return false;
}

/* `job` is the row of the item's only job, or NULL. */
static enum item_outcome outcome_of_pods(struct fit_item *item, const struct run *run,
                                         const struct run_job *job)
{
    const struct run_gang_wait *wait = gang_wait_at(run, &item->gangs, run->end);
    struct pod_fates fates = follow_pods(item, run);
    item->placed = MIN(item->pods, most_placed(item, run));
    item->took = fates.first_start == NEVER ? 0 : MAX(0, fates.first_start - item->from);
    if (fates.is_waiting || fates.was_rejected || (wait && wait->held)) {
        item->stuck_at = run->end;
        return ITEM_LACKS_ROOM;
    }
    if (job && job->workload->operated && item->placed < item->pods && waits_for_own_pods(item, run))
        return ITEM_LACKS_ROOM;
    if (job && !job->failed && job->finished != NEVER) {
        item->finished = MAX(0, job->finished - item->from);
        return ITEM_COMPLETES;
    }
    item->deadline = item->step && item->type == ITEM_JOB ? item->step->workload.spec->deadline : NEVER;
    if (fates.last_given_up != NEVER && (item->type == ITEM_CRON_JOB || (job && job->failed))) {
        item->stuck_at = fates.last_given_up;
        return item->type == ITEM_CRON_JOB ? ITEM_FALLS_BEHIND : ITEM_PAST_DEADLINE;
    }
    if (job && job->failed && job->workload->revisions.len &&
        job->workload->revisions.at[0].run_time != NEVER)
        return ITEM_PAST_DEADLINE;
    return item->type == ITEM_JOB && item->placed < item->pods ? ITEM_NOT_TRIED : ITEM_COMPLETES;
}

static void judge_batch(struct fit_item *item, const struct change_replay *replay, const struct run_job *job)
{
    const struct demand *demand = &replay->trace->demand;
    bool is_modelled = item->type == ITEM_PODS || item->step;
    if (is_suspended(item, demand) || (!is_modelled && item->run_pods.len == 0)) {
        bool is_idle = is_modelled || item->type == ITEM_CRON_JOB || item->effect == APPLY_UNCHANGED ||
                       demand->workloads.at[item->workloads.at[0]].managed_elsewhere;
        item->outcome = is_idle ? ITEM_MAKES_NO_PODS : ITEM_NOT_TRIED;
        return;
    }
    usec interval = item->type == ITEM_CRON_JOB ? measure_schedule(item, replay->trace) : NEVER;
    item->pods = item->type == ITEM_PODS ? item->pods : pods_wanted(item, demand);
    item->outcome = outcome_of_pods(item, replay->run, job);
    if (item_fails(item))
        return;
    if (item->longest_wait > interval || (item->overlap > 1 && item->placed < item->pods))
        item->outcome = ITEM_FALLS_BEHIND;
    else if (!is_modelled)
        item->outcome = item->effect == APPLY_UNCHANGED ? ITEM_COMPLETES : ITEM_NOT_TRIED;
    else if (item->type == ITEM_PODS && item->longest_wait)
        item->took = MAX(item->took, item->longest_wait);
}

/* Set each service's replicas before the change, and at the end. */
static void count_replicas(fit_items *items, const struct run *run)
{
    struct map services = { 0 };
    EACH (item, *items)
        if (item->type == ITEM_SERVICE)
            map_set_pointer(&services, item->workloads.at[0], item);
    EACH (scaling, run->scalings) {
        struct fit_item *item = map_pointer(&services, scaling->workload);
        if (item) {
            item->had = scaling->time < item->from ? scaling->replicas : item->had;
            item->pods = scaling->replicas;
        }
    }
    map_release(&services);
}

void items_judge(fit_items *items, const struct change_replay *replay)
{
    const struct run *run = replay->run;
    struct map jobs = { 0 };
    items_find_pods(items, replay);
    count_replicas(items, run);
    EACH (job, run->jobs)
        map_set_pointer(&jobs, (uint64_t)(job->workload - replay->trace->demand.workloads.at), job);
    EACH (item, *items) {
        bool is_one_job = item->type == ITEM_JOB && item->workloads.len == 1;
        if (item->type == ITEM_SERVICE && item->step)
            service_judge(item, replay);
        else if (item->type == ITEM_SERVICE)
            item->outcome = ITEM_NOT_TRIED;
        else if (item->type != ITEM_OBJECT)
            judge_batch(item, replay, is_one_job ? map_pointer(&jobs, item->workloads.at[0]) : NULL);
    }
    map_release(&jobs);
}
