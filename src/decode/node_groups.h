/* node_groups.h - the annotations with which Cluster Autoscaler's KWOK provider describes a node group */
#ifndef DECODE_NODE_GROUPS_H
#define DECODE_NODE_GROUPS_H

#include "model/catalog.h"
#include "model/write.h"

#define NODE_GROUP_NAME "cluster-autoscaler.kwok.nodegroup/name"
#define NODE_GROUP_MIN "cluster-autoscaler.kwok.nodegroup/min-count"
#define NODE_GROUP_MAX "cluster-autoscaler.kwok.nodegroup/max-count"

/* Whether the write is a node group's template: the manifest of a Node that has the group's own name.  A
 * template is no node of the cluster. */
bool is_node_group_template(const struct catalog *catalog, const struct write *write);

#endif
