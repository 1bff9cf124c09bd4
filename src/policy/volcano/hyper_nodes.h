/* hyper_nodes.h - Volcano's HyperNodes, decoded and checked
 *
 * A HyperNode is a part of the network, such as a rack.  Its members are nodes, or HyperNodes of a lower
 * tier. Everything here is immutable, and lives in the catalog's arena. */
#ifndef POLICY_VOLCANO_HYPER_NODES_H
#define POLICY_VOLCANO_HYPER_NODES_H

#include "policy/component/component.h"

/* Selects nodes by any of three means. */
struct member_selector {
    sym name, pattern; /* or empty */
    struct selector labels;
};

struct hyper_node_spec {
    sym name, tier_name;
    int32_t tier;
    uint32_t parent; /* NONE for the top */
    SPAN(struct member_selector) nodes;
};

struct hyper_node_tree {
    /* By tier and then name.  The last is the top, which Volcano adds: it has every node, and a tier above
     * all others. */
    SPAN(struct hyper_node_spec) all;
    uint32_t top;
};

/* Build the tree from the last version of each HyperNode.  An invalid tree is an error, reported through the
 * decoder.  Requests for a topology that will have no effect, or can never be met, get a warning. */
struct hyper_node_tree hyper_node_tree_for(const struct component_reading *reading, struct trace *trace,
                                           bool keeps_to_tiers);

/* For a policy without Volcano: warn of each gang that requires a network topology. */
void note_ignored_topologies(struct notes *notes, const struct trace *trace);

enum { ANY_TIER = -1 };

/* The highest tier that the request allows; ANY_TIER if Volcano does not search HyperNodes for it. */
int32_t highest_tier(const struct hyper_node_tree *tree, const struct network_request *request);

/* The lowest HyperNode that contains both.  Either may be NONE, which gives the other. */
uint32_t common_hyper_node(const struct hyper_node_tree *tree, uint32_t a, uint32_t b);

#endif
