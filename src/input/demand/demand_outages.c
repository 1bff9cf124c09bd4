/* demand_outages.c - finds when a log's unreachable nodes had fallen silent */
#include "input/demand/demand_builder.h"

/* No release marks a node as unreachable sooner after its last heartbeat, unless it is configured to. */
#define SHORTEST_GRACE_PERIOD (40 * SECOND)

void demand_build_outages(struct trace *trace)
{
    sym key = symbols_find(&trace->catalog.symbols, UNREACHABLE_TAINT);
    struct map reachable_since = { 0 }; /* by node: the time, plus 1 */
    EACH (version, trace->history.versions) {
        const struct object *node = version->object;
        if (node->kind != KIND_NODE)
            continue;
        usec since = map_get(&reachable_since, node->id);
        bool reachable = !version->gone && !node_has_taint(node, key);
        if (!reachable || !since)
            map_set(&reachable_since, node->id, reachable ? version->time + 1 : 0);
        if (!reachable && !version->gone && since && since < version->time &&
            version->write->source == SOURCE_LOG)
            vec_push(trace->demand.outages,
                     (struct outage){ .time = MAX(since, version->time - SHORTEST_GRACE_PERIOD),
                                      .nodes = { &node->id, 1 },
                                      .domain.labels.matches_nothing = true,
                                      .recorded = true });
    }
    map_release(&reachable_since);
}
