/* node_removals.h - what --remove-nodes and --replace-nodes do to a trace's demand */
#ifndef WHATIF_NODE_REMOVALS_H
#define WHATIF_NODE_REMOVALS_H

#include "whatif/node_edits.h"

/* Put the nodes in the order in which they are best removed: those that start empty, those whose pods are
 * free to move, those with a pin (see node_pins.h), and last those that a zone or a pod would most miss.
 * Within each group the zones are kept level, and the emptiest nodes come first. */
void node_removals_sort(const struct trace *trace, node_list *nodes);

/* Remove the nodes from the whole trace.  Their pods are scheduled again. */
void node_removals_erase(struct trace *trace, const node_list *nodes);

/* Erase the nodes, and add `count` of the type from the start.  The new nodes have the others' labels and
 * taints, and are spread over their zones.  They keep the share of spot nodes, rounded down, as far as
 * the zones allow. */
void node_removals_replace(struct trace *trace, struct decoder *decoder, const node_list *nodes, size_t count,
                           const struct instance_type *type);

/* What `original` would be as a node of the type, under the same name. */
const struct object *node_as_type(struct decoder *decoder, const struct object *original,
                                  const struct instance_type *type);

#endif
