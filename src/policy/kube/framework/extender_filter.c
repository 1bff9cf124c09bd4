/* extender_filter.c - pass the feasible nodes through the extenders' filter verbs
 *
 * Each extender sees the nodes that the previous extender kept.  The scan is not resumed if no node is
 * left. */
#include "policy/kube/framework/framework_internal.h"

static void filter_by_extender(struct framework *framework, uint8_t plugin)
{
    const struct call *call = &framework->call[plugin];
    index_vec *nodes = &framework->feasible;
    filter_status *statuses = NEW(filter_status, nodes->len);
    size_t kept = 0;
    call->plugin->filter_nodes(call, nodes->at, statuses, nodes->len);
    for (size_t i = 0; i < nodes->len; i++) {
        if (statuses[i])
            vec_push(framework->filtered,
                     (struct filtered){ nodes->at[i],
                                        statuses[i] | (filter_status)plugin << STATUS_PLUGIN_SHIFT });
        else
            nodes->at[kept++] = nodes->at[i];
    }
    nodes->len = kept;
    free(statuses);
}

void cycle_run_extender_filters(struct framework *framework)
{
    EACH (plugin, framework->profile->filter_extenders) {
        framework->rules_cache = NULL; /* the cached totals no longer match the list of nodes */
        if (framework->feasible.len)
            filter_by_extender(framework, *plugin);
    }
}
