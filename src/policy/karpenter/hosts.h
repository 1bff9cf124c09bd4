/* hosts.h - whether a node that exists, or has been launched, can take one more of a plan's pods */
#ifndef POLICY_KARPENTER_HOSTS_H
#define POLICY_KARPENTER_HOSTS_H

#include "policy/karpenter/plan.h"

bool host_has_room(const struct planner *planner, const struct host *host, const struct requests *requests);

/* Test everything else but topology spread and pod affinity. */
bool host_takes(const struct planner *planner, const struct host *host, const struct shape *shape,
                const struct node_wishes *wishes);

/* Whether one of the pods has a host port that the shape needs. */
bool ports_are_taken(const struct planner *planner, const index_vec *pods, const struct shape *shape);

/* Whether one of the pool's DaemonSet pods would have such a port on the node. */
bool daemons_take_ports(const struct planner *planner, const struct offer_index *index,
                        const struct object *node, const struct shape *shape);

#endif
