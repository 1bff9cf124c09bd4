/* demand_autoscaling.c - finds the node changes that a recorded autoscaler caused
 *
 * The autoscaler is the client of few of these writes.  A new node is registered by its kubelet.  After the
 * autoscaler has tainted a node and terminated its instance, the cloud controller manager deletes the
 * Node. */
#include "base/hash.h"
#include "input/demand/demand_builder.h"
#include "model/clients.h"
#include "model/pools.h"

struct evidence {
    struct trace *trace;
    struct map own_writes;         /* the autoscaler's own writes to nodes, by node name and verb */
    struct map marked_for_removal; /* nodes that the autoscaler has tainted or cordoned */
    struct map seen;
    bool has_autoscaler;    /* the log shows an autoscaler's writes or taints */
    usec first_pod_created; /* a node that joined before this time was not added for Pending pods */
};

static void gather(struct evidence *evidence)
{
    const struct trace *trace = evidence->trace;
    EACH (write, trace->writes) {
        if (write->source != SOURCE_LOG || (write->kind != KIND_NODE && write->verb != VERB_EVICT) ||
            !client_is_autoscaler(catalog_text(&trace->catalog, write->client)))
            continue;
        evidence->has_autoscaler = true;
        if (write->kind == KIND_NODE)
            map_set(&evidence->own_writes, key_pair(write->name, write->verb), 1);
    }
    EACH (version, trace->history.versions)
        evidence->has_autoscaler |= version->object->kind == KIND_NODE &&
                                    node_is_marked_for_removal(&trace->catalog, version->object);
    evidence->first_pod_created = trace->history.pods.len ? MAX(0, trace->history.pods.at[0].created) : NEVER;
}

static bool autoscaler_wrote(const struct evidence *evidence, const struct object *node, enum verb verb)
{
    return map_get(&evidence->own_writes, key_pair(node->name, verb));
}

static bool is_karpenters(const struct catalog *catalog, const struct object *node)
{
    return labels_get(node->labels, symbols_find(&catalog->symbols, "karpenter.sh/nodepool")) != NONE ||
           labels_get(node->labels, symbols_find(&catalog->symbols, "karpenter.sh/provisioner-name")) != NONE;
}

static bool was_added_by_autoscaler(const struct evidence *evidence, const struct version *first,
                                    const struct object *last)
{
    struct trace *trace = evidence->trace;
    if (first->write->source == SOURCE_MANIFEST || first->time == 0)
        return false;
    if (autoscaler_wrote(evidence, last, VERB_CREATE) || is_karpenters(&trace->catalog, last))
        return true;
    bool likely = evidence->has_autoscaler && first->time > evidence->first_pod_created &&
                  !node_is_control_plane(&trace->catalog, last);
    notes_add(
        &trace->demand_notes, NOTE_GUESS, likely, catalog_text(&trace->catalog, last->name),
        "nodes joined while an autoscaler was active, so podsim assumes that the autoscaler added them");
    return likely;
}

enum action { NO_ACTION, ADDS, MARKS_FOR_REMOVAL, REMOVES };

static enum action action_of(struct evidence *evidence, const struct version *version,
                             const struct object *last)
{
    const struct catalog *catalog = &evidence->trace->catalog;
    const struct object *node = version->object;
    bool was_marked = map_get(&evidence->marked_for_removal, node->id);
    if (version->gone) {
        map_set(&evidence->seen, node->id, 0);
        map_set(&evidence->marked_for_removal, node->id, 0);
        return version->write->source != SOURCE_MANIFEST &&
                       (was_marked || autoscaler_wrote(evidence, node, VERB_DELETE))
                   ? REMOVES
                   : NO_ACTION;
    }
    bool cordoned_by_autoscaler =
        node->node->unschedulable &&
        (was_marked || client_is_autoscaler(catalog_text(catalog, version->write->client)));
    bool marked_for_removal = node_is_marked_for_removal(catalog, node) || cordoned_by_autoscaler;
    map_set(&evidence->marked_for_removal, node->id, marked_for_removal);
    if (map_add(&evidence->seen, node->id, 1) == 1)
        return was_added_by_autoscaler(evidence, version, last) ? ADDS : NO_ACTION;
    return marked_for_removal && version->write->source == SOURCE_LOG ? MARKS_FOR_REMOVAL : NO_ACTION;
}

/* `puts` and `drops` map the address of a step's object to an enum action.  A drain counts as the
 * autoscaler's if the node is marked for removal at that time. */
static void mark_steps(struct demand *demand, const struct map *puts, const struct map *drops)
{
    struct map latest = { 0 }; /* the latest action, by node */
    EACH (step, demand->steps) {
        if (step->type == STEP_DRAIN)
            step->by_autoscaler = map_get(&latest, step->subject) == MARKS_FOR_REMOVAL;
        if (!step_node(step))
            continue;
        int64_t action = map_get(step->type == STEP_PUT ? puts : drops, (uintptr_t)step->object);
        step->by_autoscaler = action != NO_ACTION;
        map_set(&latest, step->object->id, action);
    }
    map_release(&latest);
}

void demand_build_autoscaling(struct trace *trace)
{
    struct evidence evidence = { .trace = trace };
    struct map last = { 0 }; /* the last version, by node */
    struct map puts = { 0 };
    struct map drops = { 0 };
    if (trace->log_events == 0)
        return;
    gather(&evidence);
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE)
            map_set_pointer(&last, version->object->id, version->object);
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE)
            map_set(version->gone ? &drops : &puts, (uintptr_t)version->object,
                    action_of(&evidence, version, map_pointer(&last, version->object->id)));
    mark_steps(&trace->demand, &puts, &drops);
    map_release(&evidence.own_writes);
    map_release(&evidence.marked_for_removal);
    map_release(&evidence.seen);
    map_release(&last);
    map_release(&puts);
    map_release(&drops);
}
