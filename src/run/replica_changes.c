#include "run/replica_changes.h"

static bool matters(const struct run *run, const struct map *workloads, uint32_t workload)
{
    return workload != NONE && (!workloads || map_get(workloads, workload)) &&
           !run->trace->demand.workloads.at[workload].batch;
}

static bool states_replicas(const struct run *run, uint32_t index)
{
    const struct workload *workload = &run->trace->demand.workloads.at[index];
    return workload->modelled && workload->kind != KIND_DAEMON_SET;
}

static void add_desired(replica_changes *changes, usec time, uint32_t workload, int32_t difference)
{
    vec_push(*changes, (struct replica_change){ .time = time, .workload = workload, .desired = difference });
}

static void add_ready(replica_changes *changes, usec time, uint32_t workload, int32_t difference)
{
    vec_push(*changes, (struct replica_change){ .time = time, .workload = workload, .ready = difference });
}

static void add_scalings(const struct run *run, const struct map *workloads, replica_changes *changes)
{
    struct map desired = { 0 };
    EACH (scaling, run->scalings) {
        if (!matters(run, workloads, scaling->workload) || !states_replicas(run, scaling->workload))
            continue;
        add_desired(changes, scaling->time, scaling->workload,
                    scaling->replicas - (int32_t)map_get(&desired, scaling->workload));
        map_set(&desired, scaling->workload, scaling->replicas);
    }
    map_release(&desired);
}

/* `is_unready` says whether a pod that had been ready no longer was when it stopped. */
static void add_pod(const struct run *run, const struct run_pod *pod, bool is_unready,
                    replica_changes *changes)
{
    usec stopped = MIN(pod->stopping, pod->ended);
    bool is_daemon = run->trace->demand.workloads.at[pod->workload].kind == KIND_DAEMON_SET;
    bool is_counted = !states_replicas(run, pod->workload);
    if (is_counted && (is_daemon || pod->extras->replaces == NONE))
        add_desired(changes, MAX(0, pod->created), pod->workload, 1);
    if (is_counted && stopped != NEVER && (is_daemon || !removal_is_eviction(pod->removal)))
        add_desired(changes, stopped, pod->workload, -1);
    if (pod->ready == NEVER || pod->ready > stopped)
        return;
    add_ready(changes, pod->ready, pod->workload, 1);
    if (stopped == NEVER || is_unready)
        return;
    add_ready(changes, stopped, pod->workload, -1);
    vec_last(*changes).by_eviction = removal_is_eviction(pod->removal);
}

int replica_changes_in_order(const void *left, const void *right)
{
    const struct replica_change *a = left;
    const struct replica_change *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->workload, b->workload);
}

replica_changes replica_changes_of(const struct run *run, const struct map *workloads)
{
    replica_changes changes = { 0 };
    struct map unready = { 0 };
    add_scalings(run, workloads, &changes);
    EACH (change, run->readiness_changes) {
        uint32_t workload = run->pods.at[change->pod].workload;
        map_set(&unready, change->pod, !change->ready);
        if (matters(run, workloads, workload))
            add_ready(&changes, change->time, workload, change->ready ? 1 : -1);
    }
    EACH (pod, run->pods)
        if (matters(run, workloads, pod->workload))
            add_pod(run, pod, map_get(&unready, (uint64_t)(pod - run->pods.at)), &changes);
    map_release(&unready);
    return changes;
}
