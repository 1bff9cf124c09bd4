/* node_edits.h - add nodes to a demand, and take them out
 *
 * These change a trace's demand and leave its history alone, so they come before any policy is fitted to it.
 * The caller sorts the steps when it is done.  Failure is the decoder's. */
#ifndef WHATIF_NODE_EDITS_H
#define WHATIF_NODE_EDITS_H

#include "decode/decode.h"
#include "model/pools.h"
#include "model/trace.h"

/* A query for every node outside the control plane. */
#define WORKERS "!node-role.kubernetes.io/control-plane,!node-role.kubernetes.io/master"

typedef VEC(const struct object *) node_list;
typedef VEC(struct task) task_list;

/* The last version of every node that the demand ever has, by name. */
node_list node_edits_ever(const struct trace *trace);

/* The nodes that are there once the steps of that instant are taken, by name. */
node_list node_edits_at(const struct trace *trace, usec time);

/* Keep those that match.  A query with "=", "!" or "(" in it is a label selector; any other is shell
 * patterns, joined by commas, for a node's name, its inferred pool or its type.
 * Return 0, or -1 if none does, with err set and naming what there was. */
int node_edits_select(struct catalog *catalog, node_list *nodes, const char *query, struct error *err);

/* The same for the one pool that there is, apart from the control plane; it is an error if there are more. */
int node_edits_select_only_pool(struct catalog *catalog, node_list *nodes, struct error *err);

/* A copy of the list in which the zones take turns. */
node_list node_edits_across_zones(const struct catalog *catalog, const node_list *nodes);

/* A node as its like would come up: under that name, and without the cordon and the taints of a passing
 * state.  Labels that hold the model's name get the new one. */
const struct object *node_edits_copy(struct decoder *decoder, const struct object *original, sym name);

/* "STEM-N", with the next N above *serial that no node of the demand has. */
sym node_edits_new_name(struct trace *trace, const struct map *taken, const char *stem, uint32_t *serial);
struct map node_edits_names(const struct trace *trace); /* for `taken`; the caller releases it */

/* A task, tied to no node, for each DaemonSet that has no modelled controller and would run on a node like
 * `model`, and for each of its static pods.  Other DaemonSets' controllers see to new nodes themselves. */
task_list node_edits_daemons(struct trace *trace, struct decoder *decoder, const struct object *original);

/* The node joins, with a pod for each of those tasks. */
void node_edits_add(struct trace *trace, const struct object *node, const task_list *daemons, usec time);

/* Each takes a set of node ids.  From that time on the nodes are cordoned and drained, or gone, whatever the
 * record says of them later. */
void node_edits_drain(struct trace *trace, const struct map *nodes, usec time);
void node_edits_lose(struct trace *trace, const struct map *nodes, usec time);

/* The nodes were never there, and the pods that were found on them need a scheduler. */
void node_edits_erase(struct trace *trace, const struct map *nodes);

#endif
