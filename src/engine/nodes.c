/* nodes.c - how NoExecute taints, cordons, drains and the loss of a node affect its pods */
#include "engine/actions.h"
#include "engine/workloads/controllers.h"

/* How long `kubectl drain` waits after a PodDisruptionBudget refuses an eviction. */
#define DRAIN_RETRY (5 * SECOND)

enum { AWAITING_PDB = -1 };

/* The values in engine.cordons. */
enum { FORCED_UNCORDONED = 1, FORCED_CORDONED };

void node_watch_taints(struct engine *engine, uint32_t pod)
{
    const struct pod *placed = cluster_pod(engine->cluster, pod);
    const struct object *node = engine->cluster->nodes[placed->node];
    struct pod_state *state = pod_edit_state(engine, pod);
    if (!node || !pod_is_active(engine, pod))
        return;
    usec toleration_time = node_rules_toleration_time(placed->shape->spec->node_rules, node);
    if (toleration_time == NEVER || toleration_time == 0)
        event_queue_cancel(&engine->event_queue, &state->taint);
    if (toleration_time != NEVER && !state->taint)
        state->taint = engine_plan(engine, engine->now + toleration_time, EVENT_TAINTED, pod, 0);
}

/* This is a copy, because removing pods reorders the cluster's own list. */
index_vec node_pods(const struct engine *engine, uint32_t node)
{
    index_vec pods = { 0 };
    EACH (pod, engine->cluster->pods_on_node[node])
        vec_push(pods, *pod);
    index_vec_sort(&pods);
    return pods;
}

static void cancel_drain(struct engine *engine, uint32_t node)
{
    event_handle attempt = MAX(0, map_get(&engine->drains, node));
    event_queue_cancel(&engine->event_queue, &attempt);
    map_set(&engine->last_drained, node, 0);
    map_set(&engine->drain_causes, node, 0);
    map_set(&engine->drain_starts, node, 0);
    map_set(&engine->drains, node, 0);
}

static void publish_version(struct engine *engine, const struct object *node)
{
    const struct object *before = cluster_object(engine->cluster, KIND_NODE, node->id);
    bool taints_changed = !before || !node_taints_equal(before, node);
    engine_publish(engine, (struct change){ .type = CHANGE_PUT, .object = node });
    if (taints_changed)
        EACH (pod, engine->cluster->pods_on_node[node->id])
            node_watch_taints(engine, *pod);
    if (taints_changed)
        kubelet_follow_taints(engine, before, node);
    if (before && before->node->unschedulable && !node->node->unschedulable)
        cancel_drain(engine, node->id);
    if (taints_changed || before->labels != node->labels)
        controllers_observe_nodes(engine);
}

static const struct object *with_cordon(struct engine *engine, const struct object *node, bool cordoned)
{
    return node_with_cordon(&engine->run->arena, node, engine->run->catalog->cordon_key, cordoned);
}

void node_put(struct engine *engine, const struct object *node)
{
    int64_t forced = map_get(&engine->cordons, node->id);
    if (forced && node->node->unschedulable != (forced == FORCED_CORDONED))
        node = with_cordon(engine, node, forced == FORCED_CORDONED);
    else
        map_set(&engine->cordons, node->id, 0);
    publish_version(engine, node);
}

void engine_cordon(struct engine *engine, uint32_t node, bool cordoned, const char *cause)
{
    const struct object *before = engine->cluster->nodes[node];
    if (!before || before->node->unschedulable == cordoned)
        return;
    /* If this undoes a controller's earlier change, the node follows the trace again. */
    bool undoes = map_get(&engine->cordons, node);
    map_set(&engine->cordons, node, undoes ? 0 : FORCED_UNCORDONED + cordoned);
    if (cordoned)
        vec_push(engine->run->cordons, (struct run_cordon){ engine->now, node, cause });
    publish_version(engine, with_cordon(engine, before, cordoned));
}

void node_drop(struct engine *engine, const struct object *node)
{
    if (!engine->cluster->nodes[node->id])
        return;
    cancel_drain(engine, node->id);
    map_set(&engine->cordons, node->id, 0);
    map_set(&engine->silent_nodes, node->id, 0);
    engine_publish(engine, (struct change){ .type = CHANGE_DROP, .object = node });
    index_vec pods = node_pods(engine, node->id);
    EACH (pod, pods) {
        /* A DaemonSet pod or a static pod belongs to its node, so its removal is not an eviction. */
        bool follows = engine_stays_on_node(engine, *pod);
        pod_remove_at(engine, *pod, follows ? REMOVAL_CONTROLLER : REMOVAL_NODE_LOST, engine->now);
    }
    vec_release(pods);
    controllers_observe_nodes(engine);
}

void node_retry_drain(struct engine *engine, uint32_t node)
{
    struct eviction eviction = { .cause = map_pointer(&engine->drain_causes, node) };
    bool refused = false;
    map_set(&engine->last_drained, node, engine->now + 1);
    map_set(&engine->drains, node, 0);
    index_vec pods = node_pods(engine, node);
    EACH (pod, pods)
        if (!engine_stays_on_node(engine, *pod))
            refused |= !engine_evict(engine, *pod, &eviction);
    vec_release(pods);
    if (refused)
        map_set(&engine->drains, node, AWAITING_PDB);
}

void node_drain(struct engine *engine, uint32_t node)
{
    map_set(&engine->drain_starts, node, engine->now + 1);
    node_retry_drain(engine, node);
}

void engine_drain(struct engine *engine, uint32_t node, const char *cause)
{
    if (!engine->cluster->nodes[node])
        return;
    cancel_drain(engine, node);
    engine_cordon(engine, node, true, cause);
    map_set_pointer(&engine->drain_causes, node, cause);
    node_drain(engine, node);
}

/* A retry is planned only when a PodDisruptionBudget may allow more disruptions, so that a stuck drain does
 * not keep a run going. */
void node_retry_drains(struct engine *engine)
{
    index_vec waiting = { 0 };
    EACH (slot, engine->drains)
        if (slot->value == AWAITING_PDB)
            vec_push(waiting, (uint32_t)slot->key);
    index_vec_sort(&waiting);
    EACH (node, waiting) {
        usec began = map_get(&engine->drain_starts, *node) - 1;
        usec next = began + round_down(engine->now - began, DRAIN_RETRY) + DRAIN_RETRY;
        map_set(&engine->drains, *node, engine_plan(engine, next, EVENT_DRAIN, *node, 0));
    }
    vec_release(waiting);
}

void node_report_drains(struct engine *engine)
{
    EACH (slot, engine->drains)
        if (slot->value)
            notes_add(&engine->run->notes, NOTE_WHAT_IF_MISSED, 1,
                      catalog_node_name(engine->run->catalog, (uint32_t)slot->key),
                      "node drains were still blocked by a PodDisruptionBudget when the run ended; relax the "
                      "budget, or add capacity for the replacement pods");
}
