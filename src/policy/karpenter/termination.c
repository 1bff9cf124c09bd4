/* termination.c - draining a node, and removing it */
#include "policy/karpenter/karpenter.h"

/* Upstream's constants. */
#define DRAIN_POLL SECOND
#define SHORTEST_DRAIN (5 * SECOND)
#define STUCK_AFTER MINUTE /* past its grace period, a pod no longer holds up the drain */
enum { CRITICAL_PRIORITY = 2000000000 };

void mark_for_removal(struct karpenter *karpenter, uint32_t node, const char *reason)
{
    struct known_node *known = &karpenter->nodes.at[node];
    known->removal = known->removal ? known->removal : reason;
    note_change(karpenter);
    engine_cordon(karpenter->engine, node, true, KARPENTER);
    add_trigger(karpenter, NONE);
}

void begin_drain(struct karpenter *karpenter, uint32_t node)
{
    struct known_node *known = &karpenter->nodes.at[node];
    usec now = karpenter_now(karpenter);
    karpenter->drain_timer = now;
    if (known->stage == STAGE_ABSENT || known->drain_began != NEVER)
        return;
    known->drain_began = now;
    known->deadline = MIN(known->deadline, time_after(now, known->termination_grace));
    vec_push(karpenter->draining, node);
}

usec drains_due(const struct karpenter *karpenter)
{
    if (karpenter->draining.len == 0)
        return NEVER;
    usec next = next_tick(karpenter->next_drain_poll, DRAIN_POLL, karpenter_now(karpenter));
    return karpenter->drained_epoch == karpenter->epoch ? karpenter->drain_timer
                                                        : MIN(karpenter->drain_timer, next);
}

static void wake_for_drain(struct karpenter *karpenter, usec time)
{
    karpenter->drain_timer = MIN(karpenter->drain_timer, time);
}

/* A pod is deleted, whatever protects it, once its own grace period would end at the node's deadline. */
static void evict(struct karpenter *karpenter, uint32_t pod, usec deadline, bool has_turn)
{
    usec now = karpenter_now(karpenter);
    usec last_chance = time_after(-cluster_pod(karpenter->cluster, pod)->shape->spec->grace, deadline);
    if (last_chance <= now) {
        engine_evict(
            karpenter->engine, pod,
            &(struct eviction){ .deletes = true, .sets_grace = true, .grace = MAX(0, deadline - now) });
        return;
    }
    usec protected_until = pod_protected_until(karpenter, pod);
    if (protected_until > now)
        wake_for_drain(karpenter, MIN(protected_until, last_chance));
    else if (!has_turn || !engine_evict(karpenter->engine, pod, &(struct eviction){ 0 }))
        wake_for_drain(karpenter, last_chance);
}

static bool is_critical(const struct karpenter *karpenter, uint32_t pod)
{
    return cluster_pod(karpenter->cluster, pod)->shape->priority >= CRITICAL_PRIORITY;
}

/* The pods for which the node still waits, in order. */
static index_vec pods_to_drain(struct karpenter *karpenter, uint32_t node)
{
    index_vec pods = { 0 };
    EACH (id, karpenter->cluster->pods_on_node[node]) {
        const struct pod *pod = cluster_pod(karpenter->cluster, *id);
        usec stuck = pod->terminating ? time_after(pod->shape->spec->grace + STUCK_AFTER,
                                                   karpenter->run->pods.at[*id].stopping)
                                      : NEVER;
        if (engine_stays_on_node(karpenter->engine, *id) || stuck <= karpenter_now(karpenter))
            continue;
        wake_for_drain(karpenter, stuck);
        vec_push(pods, *id);
    }
    index_vec_sort(&pods);
    return pods;
}

/* Critical pods are evicted once the others are gone. */
static void drain(struct karpenter *karpenter, uint32_t node)
{
    struct known_node known = karpenter->nodes.at[node];
    usec now = karpenter_now(karpenter);
    index_vec pods = pods_to_drain(karpenter, node);
    bool has_ordinary = false;
    EACH (pod, pods)
        has_ordinary |= !is_critical(karpenter, *pod);
    EACH (pod, pods)
        if (cluster_pod(karpenter->cluster, *pod)->shape &&
            !cluster_pod(karpenter->cluster, *pod)->terminating)
            evict(karpenter, *pod, known.deadline, !has_ordinary || !is_critical(karpenter, *pod));
    usec due = pods.len ? known.deadline : known.drain_began + SHORTEST_DRAIN;
    vec_release(pods);
    if (due > now) {
        wake_for_drain(karpenter, due);
        return;
    }
    vec_push(karpenter->run->node_removals,
             (struct run_node_removal){ node, known.removal, engine_now(karpenter->engine) });
    engine_drop_object(karpenter->engine, KIND_NODE, node);
    karpenter->nodes.at[node].overruled = true;
}

void follow_drains_of_nodes(struct karpenter *karpenter)
{
    index_vec nodes = karpenter->draining;
    vec_unshare(nodes);
    karpenter->drained_epoch = karpenter->epoch;
    karpenter->drain_timer = NEVER;
    EACH (node, nodes)
        drain(karpenter, *node);
    vec_release(nodes);
    karpenter->next_drain_poll = karpenter_now(karpenter) + DRAIN_POLL;
}
