/* topology.h - topology-aware scheduling: the room in each block, rack or host, and the choice among them
 *
 * A domain is the nodes that have the same values for a Topology's labels, down to some level.  Its room is
 * what its nodes offer, less the pods that Kueue did not place, and less every placement of an admitted job,
 * whether or not that job's pods exist yet. */
#ifndef POLICY_KUEUE_TOPOLOGY_TOPOLOGY_H
#define POLICY_KUEUE_TOPOLOGY_TOPOLOGY_H

#include "policy/kueue/setup.h"

/* Pods of one pod set in one domain of the lowest level. */
struct placement {
    const struct flavor *flavor;
    const struct requests *requests; /* of one pod */
    uint32_t set;
    uint32_t node; /* one of the domain's nodes, which stands for it */
    int32_t count;
    int32_t taken; /* by pods that have passed the gate and are not gone */
};

typedef VEC(struct placement) placements;

struct domain {
    uint32_t first, end; /* its children in the next level; at the lowest level, its range of `nodes` */
    int64_t room;        /* in pods, during one search */
};

typedef VEC(struct domain) domain_list;

/* One flavor's usable nodes and their domains.  Both are sorted by the labels' values. */
struct topology_tree {
    uint64_t built_at; /* the cluster's nodes_revision, plus 1 */
    index_vec nodes;
    VEC(domain_list) levels;
};

struct topology_usage {
    const struct cluster *cluster;
    size_t resources;
    VEC(int64_t) placed;             /* [node * resources + resource]: the sum of the placements */
    VEC(int64_t) resident;           /* the same for the pods on the node that belong to a placement */
    VEC(struct topology_tree) trees; /* by flavor */
};

/* One pod set's search for room. */
struct topology_search {
    const struct flavor *flavor;
    const struct pod_set *set;
    uint32_t set_index;
    int32_t count;
    bool as_if_empty;          /* ignore the placements of admitted jobs */
    const placements *earlier; /* optional: those of the job's earlier pod sets, which always count */
    /* Optional: a node of the domain, at the set's required level, to which the search is confined. */
    const struct object *beside;
};

/* tree.c */
void topology_usage_release(struct topology_usage *usage);
/* `sign` is 1 to add, and -1 to subtract. */
void topology_usage_apply(struct topology_usage *usage, const placements *list, int sign);
void topology_usage_count_resident(struct topology_usage *usage, uint32_t node,
                                   const struct requests *requests, int sign);
/* Whether no domain of the list, which must have been added, has more placed in it than it has room for. */
bool topology_usage_holds(struct topology_usage *usage, const placements *list);
/* The flavor's tree, with each domain's `room` for the search's pods. */
struct topology_tree *topology_measure(struct topology_usage *usage, const struct topology_search *search);
/* Whether both nodes are in one domain of the flavor's lowest level. */
bool topology_same_domain(const struct topology_usage *usage, const struct flavor *flavor, uint32_t a,
                          uint32_t b);
/* Whether the node, which may be NULL, can take the pod set's pods, if it has room. */
bool topology_node_suits(const struct catalog *catalog, const struct flavor *flavor,
                         const struct pod_set *set, const struct object *node);

/* assignment.c: append the set's placements to `out`, and commit nothing.  Returns how many pods there is
 * room for, at most `count`.  If that is fewer, nothing is appended. */
int32_t topology_assign(struct topology_usage *usage, const struct topology_search *search, placements *out);

#endif
