#include "whatif/drain_requests.h"

#include "base/hash.h"

typedef VEC(struct drained_node) drained_nodes;

static struct map ids_of(const node_list *nodes)
{
    struct map ids = { 0 };
    EACH (node, *nodes)
        map_set(&ids, (*node)->id, 1);
    return ids;
}

static void add_request(struct trace *trace, drained_nodes *nodes, usec time, bool is_upgrade)
{
    struct drain_request request = { .time = time, .is_upgrade = is_upgrade };
    arena_keep(&trace->catalog.arena, request.nodes, *nodes);
    vec_push(trace->demand.drain_requests, request);
}

void request_drain(struct trace *trace, const node_list *nodes, usec time)
{
    struct map ids = ids_of(nodes);
    drained_nodes drained = { 0 };
    node_edits_drain(trace, &ids, time);
    EACH (node, *nodes)
        vec_push(drained, (struct drained_node){ .node = (*node)->id });
    add_request(trace, &drained, time, false);
    map_release(&ids);
}

/* The first of these nodes that an earlier upgrade replaces, or NONE. */
static uint32_t already_upgraded(const struct demand *demand, const struct map *ids)
{
    EACH (request, demand->drain_requests)
        EACH (drained, request->nodes)
            if (request->is_upgrade && map_get(ids, drained->node))
                return drained->node;
    return NONE;
}

static void add_daemons(struct trace *trace, struct decoder *decoder, const struct object *node,
                        struct drained_node *drained)
{
    task_list daemons = node_edits_daemons(trace, decoder, node);
    drained->first_daemon = (uint32_t)trace->demand.tasks.len;
    drained->daemon_count = (uint32_t)daemons.len;
    EACH (task, daemons)
        vec_push(trace->demand.tasks, *task);
    vec_release(daemons);
}

/* Nodes of one pool and type get the daemons of the first of them, because finding a node's own takes a pass
 * over every task. */
static drained_nodes plan_replacements(struct trace *trace, struct decoder *decoder, const node_list *nodes)
{
    struct map taken = node_edits_names(trace);
    struct map firsts = { 0 };
    drained_nodes drained = { 0 };
    uint32_t serial = 0;
    EACH (request, trace->demand.drain_requests)
        serial += request->is_upgrade ? (uint32_t)request->nodes.len : 0;
    EACH (node, *nodes) {
        uint64_t group = hash_mix(hash_text(inferred_pool(&trace->catalog, *node).text),
                                  hash_text(node_type(&trace->catalog, *node).text));
        struct drained_node next = { 0 };
        if (map_index(&firsts, group) == NONE) {
            map_set_index(&firsts, group, drained.len);
            add_daemons(trace, decoder, *node, &next);
        } else {
            next = *vec_address(drained, map_index(&firsts, group));
        }
        next.node = (*node)->id;
        next.replacement =
            node_edits_copy(decoder, *node, node_edits_new_name(trace, &taken, "upgraded", &serial));
        vec_push(drained, next);
    }
    map_release(&taken);
    map_release(&firsts);
    return drained;
}

int request_upgrade(struct trace *trace, struct decoder *decoder, const node_list *nodes, usec time)
{
    struct map ids = ids_of(nodes);
    uint32_t twice = already_upgraded(&trace->demand, &ids);
    if (twice == NONE) {
        drained_nodes drained = plan_replacements(trace, decoder, nodes);
        node_edits_freeze(trace, &ids, time);
        add_request(trace, &drained, time, true);
    }
    map_release(&ids);
    if (twice != NONE)
        return error_set(decoder->err, "another --upgrade already replaces %s; name each node only once",
                         catalog_node_name(&trace->catalog, twice));
    return 0;
}
