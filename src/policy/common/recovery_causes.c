#include "policy/common/recovery_causes.h"

#include "base/text.h"
#include "engine/actions.h"
#include "model/devices/claims.h"
#include "model/storage/claims.h"

struct inquiry {
    struct run *run;
    const struct cluster *cluster;
    const struct node_loss *loss;
    sym unreachable;
};

static bool is_down(const struct inquiry *inquiry, const struct object *node)
{
    return node_has_taint(node, inquiry->unreachable);
}

static bool takes_pods(const struct inquiry *inquiry, const struct object *node)
{
    return node && !is_down(inquiry, node) && !node->node->unschedulable;
}

static bool reaches_open_node(const struct inquiry *inquiry, const struct volume_reach *reach)
{
    for (uint32_t id = 0; id < inquiry->cluster->node_slots; id++) {
        const struct object *node = inquiry->cluster->nodes[id];
        if (takes_pods(inquiry, node) && reach_includes(inquiry->run->catalog, reach, node))
            return true;
    }
    return false;
}

/* The node's last version, even if it has been deleted. */
static const struct object *last_version(const struct run *run, uint32_t node)
{
    for (size_t i = run->changes.len; i-- > 0;)
        if (change_node(&run->changes.at[i].change) && run->changes.at[i].change.object->id == node)
            return run->changes.at[i].change.object;
    return NULL;
}

/* A volume that a copy of the node under another name could not use is on the node itself. */
static const char *place_of_volume(const struct inquiry *inquiry, const struct volume_reach *reach,
                                   uint32_t id)
{
    const struct catalog *catalog = inquiry->run->catalog;
    const struct object *node = last_version(inquiry->run, id);
    if (!node || !reach_includes(catalog, reach, node))
        return "its volume cannot be attached to any node that is left";
    struct object other = *node;
    struct labels labels = *node->labels;
    struct label *copies = arena_copy(&inquiry->run->arena, labels.at, labels.len * sizeof *copies);
    sym host = labels_get(node->labels, catalog->hostname_key);
    for (size_t i = 0; i < labels.len; i++)
        copies[i].value = copies[i].value == host || copies[i].value == node->name ? 0 : copies[i].value;
    labels.at = copies;
    other.labels = &labels;
    other.name = 0;
    other.id = NONE;
    sym zone = labels_get(node->labels, catalog->zone_key);
    if (zone != NONE && reach_includes(catalog, reach, &other))
        return run_format(inquiry->run, "its volume is in %s", catalog_text(catalog, zone));
    return run_format(inquiry->run, "its volume is on %s", catalog_text(catalog, node->name));
}

/* NULL unless the pod, or the one that it replaces, has a volume that no open node can use. */
static const char *stranded_volume(const struct inquiry *inquiry, uint32_t id)
{
    const struct run_pod *pod = id == NONE ? NULL : &inquiry->run->pods.at[id];
    const struct run_pod *placed = pod;
    while (placed && placed->node == NONE && placed->replaces != NONE)
        placed = &inquiry->run->pods.at[placed->replaces];
    for (size_t i = 0; pod && i < pod->shape->pvcs.len; i++) {
        struct claim claim = cluster_claim(inquiry->cluster, pod->shape->pvcs.at[i]);
        if (claim.phase == CLAIM_BOUND && !reaches_open_node(inquiry, &claim.reach) &&
            reaches_open_node(inquiry, &(struct volume_reach){ 0 }))
            return place_of_volume(inquiry, &claim.reach, placed->node);
    }
    return NULL;
}

/* NULL if the pod may use some node that takes pods. */
static const char *lack_of_nodes(const struct inquiry *inquiry, const struct shape *shape)
{
    bool has_cordoned = false;
    for (uint32_t id = 0; id < inquiry->cluster->node_slots; id++) {
        const struct object *node = inquiry->cluster->nodes[id];
        if (!node || is_down(inquiry, node) || !node_rules_select(shape->spec->node_rules, node))
            continue;
        if (takes_pods(inquiry, node) && node_rules_tolerate_node(shape->spec->node_rules, node))
            return NULL;
        has_cordoned |= node->node->unschedulable;
    }
    return !inquiry->loss->is_outage ? "every node that it may use is cordoned or gone"
           : has_cordoned            ? "every node that it may use is lost or cordoned"
                                     : "every node that it may use is lost";
}

/* Whether some value of the label is left only on nodes that take no pods. */
static bool has_closed_domain(const struct inquiry *inquiry, sym key)
{
    struct map open = { 0 };
    bool found = false;
    for (uint32_t id = 0; id < inquiry->cluster->node_slots; id++)
        if (takes_pods(inquiry, inquiry->cluster->nodes[id]))
            map_set(&open, labels_get(inquiry->cluster->nodes[id]->labels, key), 1);
    for (uint32_t id = 0; id < inquiry->cluster->node_slots; id++) {
        sym value = inquiry->cluster->nodes[id] ? labels_get(inquiry->cluster->nodes[id]->labels, key) : NONE;
        found |= value != NONE && !map_get(&open, value);
    }
    map_release(&open);
    return found;
}

static const char *spread_obstacle(const struct inquiry *inquiry, const struct shape *shape)
{
    const struct catalog *catalog = inquiry->run->catalog;
    EACH (rule, shape->spread)
        if (rule->hard && !rule->honours_taints && has_closed_domain(inquiry, rule->topology))
            return run_format(inquiry->run, SPREAD_RULE_CAUSE " still counts the %s %s",
                              inquiry->loss->is_outage ? "lost" : "cordoned",
                              rule->topology == catalog->zone_key ? "zone"
                              : rule->topology == catalog->hostname_key
                                  ? "node"
                                  : catalog_text(catalog, rule->topology));
    return SPREAD_RULE_CAUSE " allows no node that has room";
}

/* What the open node that comes closest lacks.  NULL if each meets the claims by now. */
static const char *device_obstacle(const struct inquiry *inquiry, const struct shape *shape)
{
    const struct cluster *cluster = inquiry->cluster;
    const char *obstacle = NULL;
    struct text lack = { 0 };
    uint64_t most = 0;
    for (uint32_t id = 0; pod_needs_devices(cluster, shape) && id < cluster->node_slots; id++) {
        const struct object *node = cluster->nodes[id];
        if (!takes_pods(inquiry, node) || !node_rules_select(shape->spec->node_rules, node) ||
            !node_rules_tolerate_node(shape->spec->node_rules, node))
            continue;
        uint64_t rank = 1 + rank_by_supply(cluster, shape, id);
        text_reset(&lack);
        if (rank > most)
            describe_unmet_claims(cluster, shape, id, &lack);
        if (!lack.len)
            continue;
        most = rank;
        obstacle = run_format(inquiry->run, "no node that has room can meet its device claims: %s, as on %s",
                              text_string(&lack), catalog_text(cluster->catalog, node->name));
    }
    text_release(&lack);
    return obstacle;
}

static const char *constraint_text(struct run *run, const char *plugin)
{
    if (same(plugin, "InterPodAffinity"))
        return "its pod affinity or anti-affinity allows no node that has room";
    if (same(plugin, "NodePorts"))
        return "its host port is taken on every node that has room";
    if (same(plugin, "NodeVolumeLimits"))
        return "the nodes that have room can attach no more volumes";
    if (is_one_of(plugin, "VolumeBinding VolumeZone"))
        return "no node that can attach its volume has room";
    if (same(plugin, "VolumeRestrictions"))
        return "its volume is still in use by the old pod";
    return run_format(run, "%s rules out every node that has room", plugin);
}

static const char *reason_text(struct run *run, struct reason reason)
{
    const char *detail = reason.detail ? reason.detail : "";
    switch (reason.cause) {
    case CAUSE_SHORTAGE:
    case CAUSE_FRAGMENTATION:
        return same(detail, "nodes")  ? "there is no node that it may use"
               : same(detail, "pods") ? "the nodes that it may use are at their limit on pods"
                                      : run_format(run, "no node that it may use has enough free %s", detail);
    case CAUSE_OVERSIZED:
        return run_format(run, "it asks for more %s than any node that is left has", detail);
    case CAUSE_CONSTRAINT:
        return constraint_text(run, detail);
    case CAUSE_RESOURCE_QUOTA:
        return run_format(run, "the ResourceQuota %s refuses its new pods", detail);
    case CAUSE_LIMIT_RANGE:
        return run_format(run, "the LimitRange %s refuses its new pods", detail);
    case CAUSE_GANG:
        return "too few of its pods can be placed together";
    default:
        return run_format(run, "its new pods wait, with the cause \"%s\"%s%s", cause_name(reason.cause),
                          *detail ? ": " : "", detail);
    }
}

/* What the pod's gang still waited for when the run ended, or NULL. */
static const struct run_gang_wait *lasting_gang_wait(const struct run *run, const struct run_pod *pod)
{
    uint32_t gang = pod->member.gang;
    for (uint32_t index = gang == NONE ? NONE : run->gangs[gang].last_wait; index != NONE;
         index = run->gang_waits.at[index].previous)
        if (run->gang_waits.at[index].at_end)
            return &run->gang_waits.at[index];
    return NULL;
}

static const char *with_autoscaler_obstacle(struct run *run, const struct run_pod *pod, const char *cause)
{
    EACH (obstacle, run->obstacles)
        if (obstacle->goal == GOAL_ADD_NODE && obstacle->reason && obstacle->pod != NONE &&
            run->pods.at[obstacle->pod].shape == pod->shape)
            return run_format(run, "%s, and the autoscaler adds no node because %s", cause, obstacle->reason);
    return cause;
}

static const char *pending_obstacle(const struct inquiry *inquiry, const struct run_pod *pod)
{
    const struct run_wait *last = NULL;
    for (uint32_t index = pod->first_wait; index != NONE; index = inquiry->run->waits.at[index].next)
        last = last && last->until >= inquiry->run->waits.at[index].until ? last
                                                                          : &inquiry->run->waits.at[index];
    const char *lack = lack_of_nodes(inquiry, pod->shape);
    if (lack)
        return lack;
    if (!last)
        return "its new pods were still being scheduled when the run ended";
    if (last->reason.cause == CAUSE_CONSTRAINT && same(last->reason.detail, "PodTopologySpread"))
        return spread_obstacle(inquiry, pod->shape);
    const struct run_gang_wait *gang_wait = lasting_gang_wait(inquiry->run, pod);
    if (last->reason.cause == CAUSE_GANG && gang_wait && gang_wait->message && *gang_wait->message)
        return run_format(inquiry->run, "its gang is incomplete (%s)", gang_wait->message);
    bool lacks_devices =
        last->reason.cause == CAUSE_CONSTRAINT && same(last->reason.detail, "DynamicResources");
    const char *devices = lacks_devices ? device_obstacle(inquiry, pod->shape) : NULL;
    return with_autoscaler_obstacle(inquiry->run, pod,
                                    devices ? devices : reason_text(inquiry->run, last->reason));
}

/* NULL unless admission keeps the workload's pods from being created.  A job that was evicted is not admitted
 * again until its old pods have gone, so one that stays on a silent node is the real obstacle. */
static const char *admission_obstacle(struct run *run, const struct telling_pods *pods)
{
    const struct run_gang_wait *wait = lasting_gang_wait(run, &run->pods.at[pods->lost]);
    if (!wait || (wait->reason.cause == CAUSE_ADMISSION && pods->on_silent_node != NONE))
        return NULL;
    bool is_refused = wait->reason.cause == CAUSE_QUOTA || wait->reason.cause == CAUSE_ADMISSION ||
                      (wait->reason.cause == CAUSE_CONSTRAINT && wait->reason.detail &&
                       is_one_of(wait->reason.detail, "ResourceFlavor Topology"));
    if (is_refused && wait->message && *wait->message)
        return run_format(run, "it is not admitted again (%s)", wait->message);
    return reason_text(run, wait->reason);
}

static const char *silent_node_obstacle(const struct inquiry *inquiry, const struct run_pod *pod)
{
    if (pod->stopping != NEVER)
        return "its pod stays Terminating, and is not replaced until the lost Node is deleted";
    EACH (taint, inquiry->cluster->nodes[pod->node]->node->taints)
        if (taint->key == inquiry->unreachable && taint->effect == EFFECT_NO_EXECUTE)
            return "its pod tolerates an unreachable node, so it is never evicted";
    return "Kubernetes stops evicting pods when most of a zone, or every node, is down";
}

/* NULL if nothing stands in the way of new pods. */
static const char *obstacle_to_new_pods(const struct inquiry *inquiry, const struct telling_pods *pods)
{
    struct run *run = inquiry->run;
    const struct run_pod *lost = &run->pods.at[pods->lost];
    uint32_t pending =
        pods->pending != NONE && run->pods.at[pods->pending].node == NONE ? pods->pending : NONE;
    /* A pod that was Pending before the loss does not explain why a lost one has no replacement. */
    if (pending != NONE && pods->on_silent_node != NONE &&
        run->pods.at[pending].created < inquiry->loss->time)
        pending = NONE;
    if (lost->workload == NONE || run->trace->demand.workloads.at[lost->workload].bare)
        return "it has no controller to replace it";
    if (pods->job_failed)
        return "the job fails when it loses these pods";
    const char *cause = stranded_volume(inquiry, pending != NONE ? pending : pods->on_silent_node);
    if (!cause && pending != NONE)
        cause = pending_obstacle(inquiry, &run->pods.at[pending]);
    if (!cause && pods->on_silent_node != NONE && !run->scales_nodes)
        cause = lack_of_nodes(inquiry, run->pods.at[pods->on_silent_node].shape);
    cause = cause ? cause : admission_obstacle(run, pods);
    if (cause || pods->unready == NONE)
        return cause;
    return run->settled ? "its new pods never become ready"
                        : "its new pods were not yet ready when the run ended";
}

void explain_no_recovery(struct engine *engine, const struct node_loss *loss, const struct telling_pods *pods,
                         struct recovery *recovery)
{
    struct run *run = engine_run(engine);
    struct inquiry inquiry = { run, engine_truth(engine), loss,
                               symbols_find(&run->catalog->symbols, UNREACHABLE_TAINT) };
    if (pods->unready != NONE && engine_pod_awaits_volume(engine, pods->unready)) {
        recovery->awaits_node_deletion = true;
        recovery->cause =
            "its ReadWriteOnce volume stays attached to the lost node until the Node is deleted";
        return;
    }
    recovery->cause = obstacle_to_new_pods(&inquiry, pods);
    recovery->awaits_node_deletion = !recovery->cause && pods->on_silent_node != NONE;
    if (recovery->awaits_node_deletion)
        recovery->cause = silent_node_obstacle(&inquiry, &run->pods.at[pods->on_silent_node]);
    else if (!recovery->cause)
        recovery->cause = run->settled ? "its controller makes no new pod"
                                       : "its pods had not been replaced when the run ended";
}

const char *why_delayed(struct engine *engine, uint32_t pod)
{
    struct run *run = engine_run(engine);
    const struct run_pod *row = &run->pods.at[pod];
    const struct run_wait *longest = NULL;
    for (uint32_t index = row->first_wait; index != NONE; index = run->waits.at[index].next)
        longest =
            longest && longest->duration >= run->waits.at[index].duration ? longest : &run->waits.at[index];
    if (!longest)
        return NULL;
    bool is_new_node = row->node >= catalog_count(&run->trace->catalog, KIND_NODE);
    return run_format(run, "a new pod waited %s for %s", duration_text(row->scheduled - row->created).text,
                      is_new_node                              ? "an autoscaler to add a node"
                      : longest->reason.cause == CAUSE_VICTIMS ? "preempted pods to stop"
                                                               : "a node");
}
