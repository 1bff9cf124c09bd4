#include "analysis/survive/loss_time.h"

static bool is_snapshot_alone(const struct trace *trace)
{
    EACH (write, trace->writes)
        if (write->source == SOURCE_MANIFEST && (write->kind == KIND_POD || kind_is_workload(write->kind)))
            return false;
    return trace->starts_at_snapshot && trace->demand.what_ifs.len == 0;
}

/* The pods that autoscalers and deschedulers move later do not count, and nor do those of jobs that come
 * later or queue.  Waiting for them would judge an emptier cluster than the input's. */
static bool is_part_of_start(const struct run *run, const struct run_pod *pod)
{
    if (pod->replaces != NONE)
        return run->pods.at[pod->replaces].removal == REMOVAL_PREEMPTION;
    if (pod->workload != NONE && !run->trace->demand.workloads.at[pod->workload].batch)
        return true;
    return pod->created <= run->trace->end + SECOND && pod->first_wait == NONE;
}

usec usual_loss_time(const struct survival_request *request, struct error *err)
{
    const struct trace *trace = request->trace;
    if (is_snapshot_alone(trace))
        return trace->end;
    struct run *run = policy_run(request->policy, trace, &request->options, err);
    if (!run)
        return NEVER;
    usec settled = MAX(trace->end, trace->demand.last_what_if);
    EACH (pod, run->pods) {
        if (pod->ready != NEVER && is_part_of_start(run, pod))
            settled = MAX(settled, pod->ready);
        if (pod->ended != NEVER && pod->removal == REMOVAL_CONTROLLER && pod->only_node == NONE)
            settled = MAX(settled, pod->ended);
    }
    run_destroy(run);
    return round_down(settled, SECOND) + SECOND;
}
