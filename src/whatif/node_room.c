#include "whatif/node_room.h"

#include "model/devices/class_resources.h"

double share_of_node(const struct shape *shape, const struct object *node)
{
    double share = 0;
    EACH (need, shape->spec->requests->needs) {
        int64_t allocatable = amount_of(node->node->allocatable, need->resource);
        if (allocatable > 0)
            share = MAX(share, (double)need->value / (double)allocatable);
    }
    return share;
}

uint64_t suitability_key(const struct shape *shape)
{
    uint64_t key = hash_mix(shape->spec->requests->id, shape->spec->node_rules->id);
    EACH (claim, shape->pvcs)
        key = hash_mix(key, *claim);
    return key;
}

static bool volumes_reach(const struct trace *trace, const struct shape *shape, const struct object *node)
{
    sym zone = labels_get(node->labels, trace->catalog.zone_key);
    EACH (id, shape->pvcs) {
        const struct pvc_topology *claim = *id < trace->demand.pvcs.len ? &trace->demand.pvcs.at[*id] : NULL;
        if (claim && ((claim->nodes && !node_selector_matches(claim->nodes, node)) ||
                      (claim->zone && zone != NONE && claim->zone != zone)))
            return false;
    }
    return true;
}

bool pod_suits_node(const struct trace *trace, const struct shape *shape, const struct object *node)
{
    const struct node_rules *rules = shape->spec->node_rules;
    const struct taint cordon = { .key = trace->catalog.cordon_key, .effect = EFFECT_NO_SCHEDULE };
    bool may_gain_tolerations = false; /* from the admission plugin ExtendedResourceToleration */
    EACH (need, shape->spec->requests->needs) {
        int64_t allocatable = amount_of(node->node->allocatable, need->resource);
        if (need->value > allocatable &&
            (allocatable || !catalog_has_class_for(&trace->catalog, need->resource)))
            return false;
        may_gain_tolerations |= is_extended_resource(&trace->catalog, need->resource);
    }
    return node_rules_select(rules, node) &&
           (may_gain_tolerations || node_rules_tolerate_node(rules, node)) &&
           (!node->node->unschedulable || node_rules_tolerate(rules, &cordon)) &&
           volumes_reach(trace, shape, node);
}

/* By resource.  The caller frees the result. */
static int64_t *room_of(const struct catalog *catalog, const struct object *node)
{
    int64_t *room = NEW(int64_t, catalog->resources.len);
    EACH (amount, node->node->allocatable)
        room[amount->resource] = amount->value;
    return room;
}

/* Take the pod's requests from `room`, unless they do not fit. */
static bool take_room(int64_t *room, const struct shape *shape)
{
    EACH (need, shape->spec->requests->needs)
        if (need->value > room[need->resource])
            return false;
    EACH (need, shape->spec->requests->needs)
        room[need->resource] -= need->value;
    return true;
}

/* A real node has its DaemonSets' pods before others fill it.  If the modelled controller were left to create
 * them, they would come after the pods that move, and the race would decide the size. */
task_list new_node_daemons(const struct trace *trace, const struct object *node, const task_list *copied)
{
    const struct demand *demand = &trace->demand;
    int64_t *room = room_of(&trace->catalog, node);
    struct map seen = { 0 };
    task_list daemons = { 0 };
    EACH (daemon, *copied) {
        take_room(room, daemon->shape);
        vec_push(daemons, *daemon);
    }
    EACH (step, demand->steps) {
        if (step->time > 0 || step->type != STEP_WORKLOAD || !is_daemon_set(demand, step->subject) ||
            map_add(&seen, step->subject, 1) > 1)
            continue;
        const struct workload *owner = &demand->workloads.at[step->subject];
        const struct revision *revision = &owner->revisions.at[step->workload.revision];
        const struct shape *shape = revision->shape;
        if (!pod_suits_node(trace, shape, node) || demand_forbidden_spec(demand, shape) ||
            !node_rules_tolerate_node(shape->spec->node_rules, node) || !take_room(room, shape))
            continue;
        vec_push(daemons, (struct task){ .name = owner->name,
                                         .shape = shape,
                                         .annotations = revision->annotations,
                                         .workload = step->subject,
                                         .run_time = NEVER,
                                         .creation = CREATION_PAST,
                                         .revision = step->workload.revision,
                                         .member = { owner->gang, revision->part } });
    }
    map_release(&seen);
    free(room);
    return daemons;
}

bool new_node_has_room_for(const struct trace *trace, const struct object *node, const task_list *copied,
                           const struct shape *shape)
{
    if (!pod_suits_node(trace, shape, node))
        return false;
    int64_t *room = room_of(&trace->catalog, node);
    task_list daemons = new_node_daemons(trace, node, copied);
    EACH (daemon, daemons)
        take_room(room, daemon->shape);
    bool has_room = take_room(room, shape);
    vec_release(daemons);
    free(room);
    return has_room;
}
