/* demand_cordons.c - removes a recorded descheduler's cordons from the demand
 *
 * Like its evictions, a descheduler's cordons are outcomes of the recorded policy. */
#include "input/demand/demand_builder.h"
#include "model/clients.h"

static bool shows_cordon(const struct catalog *catalog, const struct object *node)
{
    EACH (taint, node->node->taints)
        if (taint->key == catalog->cordon_key)
            return true;
    return node->node->unschedulable;
}

void demand_build_cordons(struct trace *trace)
{
    enum { OPEN, BY_DESCHEDULER, BY_ANOTHER };
    struct catalog *catalog = &trace->catalog;
    struct map cordons = { 0 };  /* who has cordoned each node */
    struct map outcomes = { 0 }; /* node versions whose cordon a descheduler set, by address */
    EACH (version, trace->history.versions) {
        const struct object *node = version->object;
        if (node->kind != KIND_NODE)
            continue;
        if (version->gone || !shows_cordon(catalog, node))
            map_set(&cordons, node->id, OPEN);
        else if (map_get(&cordons, node->id) == OPEN)
            map_set(&cordons, node->id,
                    client_is_descheduler(catalog_text(catalog, version->write->client)) ? BY_DESCHEDULER
                                                                                         : BY_ANOTHER);
        map_add(&outcomes, (uintptr_t)node, map_get(&cordons, node->id) == BY_DESCHEDULER);
    }
    EACH (step, trace->demand.steps)
        if (step->type == STEP_PUT && map_get(&outcomes, (uintptr_t)step->object))
            step->object = node_with_cordon(&catalog->arena, step->object, catalog->cordon_key, false);
    map_release(&cordons);
    map_release(&outcomes);
}
