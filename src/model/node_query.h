/* node_query.h - a choice of nodes by labels, or by name, pool or type */
#ifndef MODEL_NODE_QUERY_H
#define MODEL_NODE_QUERY_H

#include "model/catalog.h"

struct node_query {
    /* Shell patterns, separated by commas, for a node's name, inferred pool or type.  If there are none,
     * `labels` decides. */
    sym patterns;
    struct selector labels;
    sym pool; /* if not empty, only the nodes of this inferred pool match */
};

bool node_query_matches(const struct catalog *catalog, const struct node_query *query,
                        const struct object *node);

#endif
