#include "analysis/fit/obstacle.h"

const struct run_gang_wait *gang_wait_at(const struct run *run, const index_vec *gangs, usec time)
{
    EACH (gang, *gangs) {
        for (uint32_t i = run->gangs[*gang].last_wait; i != NONE; i = run->gang_waits.at[i].previous) {
            const struct run_gang_wait *wait = &run->gang_waits.at[i];
            if (wait->began <= time && (wait->at_end || time < wait->ended) &&
                (wait->held || (wait->reason.cause >= QUEUE_CAUSES && wait->reason.cause != CAUSE_SESSION)))
                return wait;
        }
    }
    return NULL;
}

/* The newest of the pods that had no node at that time, or NONE. */
static uint32_t waiting_pod(const struct run *run, const index_vec *pods, usec time)
{
    for (size_t i = pods->len; i-- > 0;) {
        const struct run_pod *pod = &run->pods.at[pods->at[i]];
        if (pod->created <= time && MIN(pod->scheduled, MIN(pod->stopping, pod->ended)) > time)
            return pods->at[i];
    }
    return NONE;
}

static struct reason reason_at(const struct run *run, const struct run_pod *pod, usec time)
{
    const struct run_wait *best = NULL;
    for (uint32_t i = pod->first_wait; i != NONE; i = run->waits.at[i].next) {
        const struct run_wait *wait = &run->waits.at[i];
        if (wait->began <= time && (!best || MIN(wait->until, time) >= MIN(best->until, time)))
            best = wait;
    }
    return best ? best->reason : because(CAUSE_UNOBSERVED);
}

static void add_pod(struct rebuilt_cluster *cluster, const struct run *run, uint32_t id, bool is_bound)
{
    const struct run_pod *pod = &run->pods.at[id];
    rebuilt_cluster_apply(cluster, &(struct change){ .type = is_bound ? CHANGE_POD_FOUND : CHANGE_POD_CREATED,
                                                     .id = id,
                                                     .node = is_bound ? pod->node : pod->extras->only_node,
                                                     .gpu = is_bound ? pod->gpu : 0,
                                                     .shape = pod->shape,
                                                     .identity = run_pod_identity(run, pod) });
}

static void rebuild(struct obstacle_finder *finder, usec time)
{
    const struct run *run = finder->replay->run;
    if (finder->cluster.cluster && finder->time == time)
        return;
    obstacle_finder_release(finder);
    finder->time = time;
    rebuilt_cluster_init(&finder->cluster, finder->replay->policy, run->catalog, run->trace->demand.pvcs.at,
                         DECIDE_FAST);
    rebuilt_cluster_report_to(&finder->cluster, finder->replay->run);
    EACH (logged, run->changes)
        if (logged->time <= time && !change_is_pod(&logged->change) && logged->change.type != CHANGE_RESERVED)
            rebuilt_cluster_apply(&finder->cluster, &logged->change);
    for (uint32_t id = 0; id < run->pods.len; id++)
        if (run->pods.at[id].created <= time && run->pods.at[id].ended > time)
            add_pod(&finder->cluster, run, id, run->pods.at[id].scheduled <= time);
    EACH (logged, run->changes)
        if (logged->time <= time && change_is_pod(&logged->change) &&
            logged->change.id < finder->cluster.cluster->pods.len)
            rebuilt_cluster_apply(&finder->cluster, &logged->change);
}

/* A run ends as soon as nothing more can change, so a pod's last refusal may have no wait to its name. */
static struct reason cause_of_refusal(const struct obstacle_finder *finder, uint32_t pod)
{
    struct profile_ref profile =
        rebuilt_cluster_profile(&finder->cluster, finder->replay->run->pods.at[pod].shape);
    struct decision decision;
    decide(profile.framework,
           &(struct question){ .pod = pod, .profile = profile.profile_index, .sample_percent = -1 }, false,
           &decision);
    return decision.refusal ? framework_cause(profile.framework, decision.refusal)
                            : because(CAUSE_UNOBSERVED);
}

static void examine_nodes(struct obstacle_finder *finder, uint32_t pod, usec time, struct obstacle *obstacle)
{
    const struct run *run = finder->replay->run;
    rebuild(finder, time);
    if (obstacle->reason.cause == CAUSE_UNOBSERVED)
        obstacle->reason = cause_of_refusal(finder, pod);
    struct node_diagnosis_request request = { .pod = pod,
                                              .winner = "",
                                              .runner_up = "",
                                              .detail =
                                                  obstacle->reason.detail ? obstacle->reason.detail : "" };
    diagnose_in_cluster(&finder->cluster, run, &run->settings, run->trace->origin + time, &request,
                        &obstacle->diagnosis);
}

struct obstacle *obstacle_at(struct obstacle_finder *finder, const index_vec *pods, const index_vec *gangs,
                             usec time)
{
    const struct run *run = finder->replay->run;
    const struct run_gang_wait *wait = gang_wait_at(run, gangs, time);
    uint32_t pod = waiting_pod(run, pods, time);
    if (!wait && pod == NONE)
        return NULL;

    struct obstacle *obstacle = NEW(struct obstacle, 1);
    /* A pod without a node is the nearer obstacle: the quota counts it, and it gets no further either way. */
    if (wait && (pod == NONE || wait->reason.cause != CAUSE_RESOURCE_QUOTA)) {
        obstacle->reason = wait->reason;
        text_format(&obstacle->diagnosis.amounts, "%s", wait->message ? wait->message : "");
        return obstacle;
    }
    obstacle->reason = reason_at(run, &run->pods.at[pod], time);
    enum cause cause = obstacle->reason.cause;
    if (finder->examines_nodes && cause != CAUSE_GATED && cause != CAUSE_NO_SCHEDULER)
        examine_nodes(finder, pod, time, obstacle);
    EACH (each, run->obstacles)
        if (each->goal == GOAL_ADD_NODE && each->pod != NONE &&
            run->pods.at[each->pod].shape == run->pods.at[pod].shape)
            obstacle->autoscaler = each->reason;
    return obstacle;
}

void obstacle_destroy(struct obstacle *obstacle)
{
    if (obstacle)
        node_diagnosis_release(&obstacle->diagnosis);
    free(obstacle);
}

void obstacle_finder_release(struct obstacle_finder *finder)
{
    if (finder->cluster.cluster)
        rebuilt_cluster_release(&finder->cluster);
    finder->cluster = (struct rebuilt_cluster){ 0 };
}
