/* open_questions.c - what a run leaves unknown, which decides whether its other metrics can support a yes */
#include "run/metric_set.h"
#include "run/omissions.h"

/* A workload that was submitted just before the end has had no time to create a pod. */
static int64_t count_just_submitted(const struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    bool *has_pods = NEW(bool, demand->workloads.len);
    int64_t count = 0;
    EACH (pod, run->pods)
        if (pod->workload != NONE)
            has_pods[pod->workload] = true;
    EACH (workload, demand->workloads)
        count += workload->modelled && !has_pods[workload - demand->workloads.at] &&
                 workload->submitted <= run->end && workload->submitted > run->end - SECOND;
    free(has_pods);
    return count;
}

static void measure(struct metrics *metrics, const struct run *run)
{
    struct notes omissions = run_omissions(run);
    int64_t omitted = 0;
    EACH (note, omissions)
        omitted += note->count;
    notes_release(&omissions);
    int64_t waiting = run->pods_held_at_end;
    EACH (pod, run->pods)
        waiting += pod->outcome == OUTCOME_PENDING;
    for (size_t gang = 0; run->recorded && gang < run->trace->demand.gangs.len; gang++)
        waiting += run->gangs[gang].unserved ? run->trace->demand.gangs.at[gang].size : 0;
    if (waiting == 0 && !run->settled && !run->recorded)
        waiting = count_just_submitted(run);
    metrics_add(metrics, (double)omitted, "omissions");
    metrics_add(metrics, (double)waiting, "pods.still_waiting");
    metrics_add(metrics, run->settled ? (double)waiting : 0, "pods.waiting_for_good");
}

static const struct metric_info infos[] = {
    { "omissions", "things that were left out", "", .direction = LESS_IS_BETTER },
    { "pods.still_waiting", "pods Pending or held at the end", "", .direction = LESS_IS_BETTER },
    { "pods.waiting_for_good", "pods whose wait can never end", "", .direction = LESS_IS_BETTER },
    { 0 },
};

const struct metric_set open_question_metrics = { infos, measure };
