#include "analysis/common/warm_up.h"

const char *warm_up_policy(const struct trace *trace)
{
    if (trace_records_pods(trace) && !trace->origin)
        return "recorded";
    EACH (gang, trace->demand.gangs)
        if (gang->local_queue)
            return "kueue";
    EACH (gang, trace->demand.gangs)
        if (gang->minimum > 1)
            return "backfill"; /* kube-scheduler alone could leave gangs in deadlock */
    return "default";
}

static void add_pod(struct earlier_work *work, const struct run *run, const struct run_pod *pod)
{
    work->succeeded += pod->outcome == OUTCOME_SUCCEEDED;
    if (pod->outcome != OUTCOME_RUNNING || pod->stopping != NEVER)
        return;
    /* A node that the run added is not in the trace, so its pods are placed again. */
    bool is_in_trace = pod->node < catalog_count(&run->trace->catalog, KIND_NODE);
    usec worked =
        pod->started == NEVER ? 0 : MAX(0, run->end - pod->started - pod->extras->idle - pod->extras->lost);
    vec_push(work->placed, (struct placed_pod){
                               is_in_trace ? run->catalog->names[KIND_NODE].at[pod->node].name : 0, worked });
}

/* A job is placed again as a whole, if the node of any of its pods is unknown. */
static void forget_some_nodes(struct earlier_work *work)
{
    EACH (pod, work->placed)
        if (!pod->node)
            work->placed.at[0].node = 0;
}

static void read_state(const struct run *run, struct earlier_state *out)
{
    const struct demand *demand = &run->trace->demand;
    struct map index_of = { 0 }; /* by workload */
    EACH (job, run->jobs) {
        const struct workload *workload = job->workload;
        map_set_index(&index_of, (uint64_t)(workload - demand->workloads.at), out->works.len);
        vec_push(out->works, (struct earlier_work){ workload->kind, workload->namespace, workload->write_name,
                                                    .finished = job->finished != NEVER });
    }
    EACH (pod, run->pods) {
        if (map_index(&index_of, pod->workload) != NONE)
            add_pod(vec_address(out->works, map_index(&index_of, pod->workload)), run, pod);
        if (pod->serial) /* a modelled controller made it, so it has no manifest of its own */
            continue;
        vec_push(out->works, (struct earlier_work){ KIND_POD, pod->namespace, pod->name,
                                                    .finished = pod->ended != NEVER });
        add_pod(&vec_last(out->works), run, pod);
    }
    EACH (work, out->works)
        forget_some_nodes(work);
    map_release(&index_of);
}

/* The pods of a Deployment have one shape for each revision. */
static int64_t count_rollouts(const struct run *run)
{
    struct map shape_of = { 0 };
    struct map rolling = { 0 };
    EACH (pod, run->pods) {
        if (pod->workload == NONE || pod->ended != NEVER ||
            run->trace->demand.workloads.at[pod->workload].kind != KIND_DEPLOYMENT)
            continue;
        const struct shape *other = map_pointer(&shape_of, pod->workload);
        if (other && other != pod->shape)
            map_set(&rolling, pod->workload, 1);
        map_set_pointer(&shape_of, pod->workload, pod->shape);
    }
    int64_t count = (int64_t)rolling.count;
    map_release(&shape_of);
    map_release(&rolling);
    return count;
}

int warm_up(const struct policy *policy, const struct trace *trace, usec from, struct earlier_state *out,
            struct error *err)
{
    struct run *run =
        policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = from - 1 }, err);
    if (!run)
        return error_place(err, "--from");
    out->recorded = run->recorded;
    out->rollouts = run->recorded ? 0 : count_rollouts(run);
    read_state(run, out);
    run_destroy(run);
    return 0;
}
