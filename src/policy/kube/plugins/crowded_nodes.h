/* crowded_nodes.h - for the filters of spread and affinity: test a block of nodes against topology counts */
#ifndef POLICY_KUBE_PLUGINS_CROWDED_NODES_H
#define POLICY_KUBE_PLUGINS_CROWDED_NODES_H

#include "base/symbols.h"

/* Of the nodes whose bits are set in `mask`, those whose domain has a count above `limit`.  `domains` is by
 * node. A node that lacks the label has a count of 0.  `nodes` must hold node ids up to the highest such bit.
 */
uint64_t crowded_nodes(const struct map *counts, int64_t limit, const sym *domains, const uint32_t *nodes,
                       uint64_t mask);

#endif
