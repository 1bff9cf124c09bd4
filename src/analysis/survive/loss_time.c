#include "analysis/survive/loss_time.h"

/* The replay has to start the pods of such a service itself. */
static bool has_service_without_pods(const struct demand *demand)
{
    struct map has_pods = { 0 };
    bool found = false;
    EACH (task, demand->tasks)
        map_set(&has_pods, task->workload, 1);
    EACH (step, demand->steps) {
        const struct workload *workload =
            step->type == STEP_WORKLOAD ? &demand->workloads.at[step->subject] : NULL;
        found |= workload && !workload->batch && workload->kind != KIND_DAEMON_SET &&
                 step->workload.replicas > 0 && !map_get(&has_pods, step->subject);
    }
    map_release(&has_pods);
    return found;
}

static bool is_snapshot_alone(const struct trace *trace)
{
    EACH (write, trace->writes)
        if (write->source == SOURCE_MANIFEST && (write->kind == KIND_POD || kind_is_workload(write->kind)))
            return false;
    return trace->starts_at_snapshot && trace->demand.what_ifs.len == 0 &&
           !has_service_without_pods(&trace->demand);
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

/* DaemonSet pods do not count. */
static bool has_run(const struct run_pod *pod)
{
    return pod->started != NEVER && pod->only_node == NONE;
}

static bool runs_pods_at(const struct run *run, usec time)
{
    EACH (pod, run->pods)
        if (has_run(pod) && pod->started <= time && MIN(pod->stopping, pod->ended) > time)
            return true;
    return false;
}

struct running_change {
    usec time;
    int pods;
};

static int ends_before_starts(const void *left, const void *right)
{
    const struct running_change *a = left;
    const struct running_change *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->pods, b->pods);
}

/* The first instant at which the most pods run, or `otherwise` if none ever does. */
static usec busiest_time(const struct run *run, usec otherwise)
{
    VEC(struct running_change) changes = { 0 };
    int64_t running = 0;
    int64_t most = 0;
    usec busiest = otherwise;
    EACH (pod, run->pods) {
        if (!has_run(pod))
            continue;
        vec_push(changes, (struct running_change){ pod->started, 1 });
        vec_push(changes, (struct running_change){ MIN(pod->stopping, pod->ended), -1 });
    }
    vec_sort(changes, ends_before_starts);
    EACH (change, changes) {
        running += change->pods;
        busiest = running > most ? MAX(0, change->time) + 1 : busiest;
        most = MAX(most, running);
    }
    vec_release(changes);
    return busiest;
}

usec usual_loss_time_of_run(const struct run *run)
{
    const struct trace *trace = run->trace;
    if (is_snapshot_alone(trace))
        return trace->end;
    usec settled = MAX(trace->end, trace->demand.last_what_if);
    EACH (pod, run->pods) {
        if (pod->ready != NEVER && is_part_of_start(run, pod))
            settled = MAX(settled, pod->ready);
        if (pod->ended != NEVER && pod->removal == REMOVAL_CONTROLLER && pod->only_node == NONE)
            settled = MAX(settled, pod->ended);
    }
    settled = round_down(settled, SECOND) + SECOND;
    return runs_pods_at(run, settled) ? settled : busiest_time(run, settled);
}

usec usual_loss_time(const struct survival_request *request, struct error *err)
{
    if (is_snapshot_alone(request->trace))
        return request->trace->end;
    struct run *run = policy_run(request->policy, request->trace, &request->options, err);
    usec time = run ? usual_loss_time_of_run(run) : NEVER;
    run_destroy(run);
    return time;
}
