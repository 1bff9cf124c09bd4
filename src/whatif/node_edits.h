/* node_edits.h - add nodes to a trace's demand, and remove nodes from it
 *
 * These functions change the demand, but not the history.  Call them before any policy is loaded for the
 * trace, and call demand_sort_steps after the last one.  A function that takes a decoder records its errors
 * there. */
#ifndef WHATIF_NODE_EDITS_H
#define WHATIF_NODE_EDITS_H

#include "decode/decode.h"
#include "model/pools.h"
#include "model/trace.h"

/* A query for every node outside the control plane. */
#define WORKERS "!node-role.kubernetes.io/control-plane,!node-role.kubernetes.io/master"

typedef VEC(const struct object *) node_list;
typedef VEC(struct task) task_list;

/* The last version of every node that appears in the demand, sorted by name. */
node_list node_edits_ever(const struct trace *trace);

/* The nodes that exist after all steps up to and including `time`, sorted by name. */
node_list node_edits_at(const struct trace *trace, usec time);

/* A query that contains "=", "!" or "(" is a label selector.  Any other query is a list of patterns. */
struct node_query node_edits_query(struct decoder *decoder, const char *text);

/* Keep only the nodes that match the query.  Return 0, or -1 if no node matches, with a message in err that
 * lists the pools. */
int node_edits_select(struct catalog *catalog, node_list *nodes, const char *query, struct error *err);

/* Keep only the nodes outside the control plane.  It is an error if they belong to more than one pool. */
int node_edits_select_only_pool(struct catalog *catalog, node_list *nodes, struct error *err);

/* Return a copy of the list, reordered to take one node from each zone in turn. */
node_list node_edits_across_zones(const struct catalog *catalog, const node_list *nodes);

/* Create a node like `original`, as it would be when it first joins the cluster.  It has no cordon, no cached
 * images and no transient taints, such as not-ready.  Labels whose value is the original's name get the new
 * name. */
const struct object *node_edits_copy(struct decoder *decoder, const struct object *original, sym name);

/* A node's JSON, changed so that the node has the attach limits and topology keys of `original`. */
sym node_edits_with_csi_node(struct decoder *decoder, sym body, const struct object *original);

/* Return "STEM-N", with the first N above *serial that gives a name not in `taken`. *serial becomes N. */
sym node_edits_new_name(struct trace *trace, const struct map *taken, const char *stem, uint32_t *serial);
/* The names of all nodes in the demand, to pass as `taken`.  The caller releases the map. */
struct map node_edits_names(const struct trace *trace);

/* List the pods that a copy of `original` needs, as tasks without a node.  There is one for each static pod
 * of `original`, and one for each DaemonSet that would run there and has no modelled controller.  A modelled
 * DaemonSet controller creates pods for new nodes itself. */
task_list node_edits_daemons(struct trace *trace, struct decoder *decoder, const struct object *original);

/* Add the node at `time`, with a pod for each task in `daemons`. */
void node_edits_add(struct trace *trace, const struct object *node, const task_list *daemons, usec time);

/* `nodes` is a set of node ids.  From `time` on, the nodes are cordoned and drained (node_edits_drain) or
 * silent (node_edits_lose), whatever the trace records for them later.  `domain` is as in `struct outage`. */
void node_edits_drain(struct trace *trace, const struct map *nodes, usec time);
void node_edits_lose(struct trace *trace, const struct map *nodes, const struct node_query *domain,
                     usec time);

/* Leave out whatever the trace records for the nodes after `time`.  They stay as they are then. */
void node_edits_freeze(struct trace *trace, const struct map *nodes, usec time);

/* Remove the nodes from the whole trace.  Pods that were already on them must then be scheduled. */
void node_edits_erase(struct trace *trace, const struct map *nodes);

/* Leave out the pods that are already terminating on these nodes at the start, as they need no other node. */
void node_edits_drop_terminating_pods(struct demand *demand, const struct map *vacated);

#endif
