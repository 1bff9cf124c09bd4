/* domains.h - divide a cluster's nodes into the zones, pools or other domains that can be lost */
#ifndef ANALYSIS_SURVIVE_DOMAINS_H
#define ANALYSIS_SURVIVE_DOMAINS_H

#include "engine/controller.h"
#include "model/pools.h"

struct domain {
    sym name; /* in the run's catalog */
    index_vec nodes;
    struct node_query query; /* for the nodes that could be added to it; matches nothing for a single node */
    bool holds_control_plane;
};

struct domains {
    const char *each;
    VEC(struct domain) all; /* by name */
    size_t unlabelled;
};

/* Divide the nodes that exist now.  `each` is as in struct survival_request.  Return 0, or -1 with err set if
 * no node has the label.  Release `out` either way. */
int domains_find(struct engine *engine, pool_list pools, const char *each, struct domains *out,
                 struct error *err);

void domains_release(struct domains *domains);

#endif
