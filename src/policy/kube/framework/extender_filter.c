/* extender_filter.c - the plugins that judge a scan's nodes all together, as extenders do
 *
 * Each sees what the one before left.  The scan is not resumed if they leave nothing. */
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
        framework->rules_cache = NULL; /* the totals that came with the nodes no longer hold */
        if (framework->feasible.len)
            filter_by_extender(framework, *plugin);
    }
}
