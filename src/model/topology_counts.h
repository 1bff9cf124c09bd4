/* topology_counts.h - how many matching pods each topology domain has
 *
 * Topology spread and pod affinity need these counts for every decision.  Normally the pods that match a
 * query are counted once, when the query is first made, and the counts are updated as pods come and go.  The
 * shapes that match the query are found through the catalog's label index, and subscribe to its counts, so
 * placing a pod tests no selector.  A shape that the run adds finds its queries through a label index too.
 * With `recounted`, which --reference uses, every query goes through every pod instead.
 *
 * Counts are maps from a domain (the symbol of a node's label value) to a number of pods. */
#ifndef MODEL_TOPOLOGY_COUNTS_H
#define MODEL_TOPOLOGY_COUNTS_H

#include "model/cluster_state.h"

/* A topology in which every node is its own domain, identified by the node's id. */
#define BY_NODE NONE

struct topology_counts_query {
    /* A pod must match all of these.  They must stay valid for as long as the cluster is used. */
    const struct pod_matcher *const *matchers;
    size_t matcher_count;
    sym topology;
    /* Leave terminating pods out.  As in kube-scheduler, a trial that adds or removes such a pod still
     * changes the count. */
    bool only_active;
};

/* A pod affinity or anti-affinity term, and the number of pods in each domain that have the term. */
struct held_term {
    const struct affinity_term *term;
    struct map holders;
};

typedef VEC(struct held_term *) held_terms;

struct topology_counts *topology_counts_create(struct cluster *cluster, bool recounted);
void topology_counts_destroy(struct topology_counts *topology_counts); /* accepts NULL */

/* Count the pods that match the query.  The result is valid until the cluster next changes, even by a
 * trial. */
const struct map *topology_counts_matching(struct topology_counts *topology_counts,
                                           const struct topology_counts_query *query);

/* The affinity terms of placed pods that select pods of this shape, in no fixed order.  The list may include
 * terms that no placed pod has any longer. */
const held_terms *topology_counts_terms_on(struct topology_counts *topology_counts,
                                           const struct shape *shape);

/* Each node's domain, indexed by node id, or NONE if the node lacks the label.  The result is valid until a
 * node object next changes. */
const sym *topology_counts_domains(struct topology_counts *topology_counts, sym topology);

/* For each of the nodes, the count of its domain.  `domains` is from topology_counts_domains, or NULL for
 * BY_NODE. The result is valid until the next call. */
const int32_t *topology_counts_of_nodes(struct topology_counts *topology_counts, const struct map *counts,
                                        const sym *domains, const uint32_t *nodes, size_t node_count);

/* A hash that is equal for equal counts. */
uint64_t topology_counts_digest(const struct map *counts);

/* Only cluster.c calls these. */
void topology_counts_count(struct topology_counts *topology_counts, uint32_t pod, int delta, bool in_trial);
void topology_counts_follow_namespaces(struct topology_counts *topology_counts);

#endif
