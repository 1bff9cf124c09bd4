/* node_room.h - which pods an empty node could take, to choose what to replay */
#ifndef WHATIF_NODE_ROOM_H
#define WHATIF_NODE_ROOM_H

#include "whatif/node_edits.h"

static inline bool is_daemon_set(const struct demand *demand, uint32_t workload)
{
    return workload != NONE && demand->workloads.at[workload].kind == KIND_DAEMON_SET;
}

/* A DaemonSet pod or a static pod, which comes and goes with its node. */
static inline bool task_follows_node(const struct demand *demand, const struct task *task)
{
    return task->is_static || is_daemon_set(demand, task->workload);
}

/* Whether the pod could go to the node if the node were empty, going by its size, node selector and affinity,
 * tolerations and bound volumes. */
bool pod_suits_node(const struct trace *trace, const struct shape *shape, const struct object *node);

/* Equal for pods that suit the same nodes. */
uint64_t suitability_key(const struct shape *shape);

/* The largest share of any of the node's resources that the pod requests. */
double share_of_node(const struct shape *shape, const struct object *node);

/* The pods with which a new node starts: `copied`, from node_edits_daemons, and those of modelled DaemonSets.
 */
task_list new_node_daemons(const struct trace *trace, const struct object *node, const task_list *copied);

/* Whether a new node suits the pod, and has room for it beside new_node_daemons. */
bool new_node_has_room_for(const struct trace *trace, const struct object *node, const task_list *copied,
                           const struct shape *shape);

#endif
