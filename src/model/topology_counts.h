/* topology_counts.h - how many pods of some description each topology domain holds
 *
 * Topology spread and pod affinity ask this for every decision.  A kept census counts each description once,
 * when it is first asked for, and then follows the pods as they come and go: the shapes that it matches are
 * found through the catalog's label index and subscribe to it, so placing a pod tests no selector.
 * A recounted census walks every pod for every question, and is what --reference uses.
 *
 * Counts are maps from a domain (the symbol of a node's label value) to a number of pods. */
#ifndef MODEL_TOPOLOGY_COUNTS_H
#define MODEL_TOPOLOGY_COUNTS_H

#include "model/cluster_state.h"

/* As a topology: every node is a domain, known by its id. */
#define BY_NODE NONE

struct topology_counts_query {
    const struct pod_matcher *const *matchers; /* a pod must match all; each must outlive the cluster's use */
    size_t matcher_count;
    sym topology;
    /* Leave terminating pods out.  As upstream, a trial still moves the count when it moves such a pod. */
    bool only_active;
};

/* A term of pod affinity, and how many pods in each domain hold it. */
struct held_term {
    const struct affinity_term *term;
    struct map holders;
};

typedef VEC(struct held_term *) held_terms;

struct topology_counts *topology_counts_create(struct cluster *cluster, bool recounted);
void topology_counts_destroy(struct topology_counts *topology_counts); /* accepts NULL */

/* Answers are good until the cluster next changes, by a trial or otherwise. */
const struct map *topology_counts_matching(struct topology_counts *topology_counts,
                                           const struct topology_counts_query *query);

/* The terms of placed pods that are about pods of this shape, in no set order.  Some may have no holders. */
const held_terms *topology_counts_terms_on(struct topology_counts *topology_counts,
                                           const struct shape *shape);

/* Each node's domain, by id; NONE where it lacks the label.  Good until a node object next changes. */
const sym *topology_counts_domains(struct topology_counts *topology_counts, sym topology);

/* For the cluster alone. */
void topology_counts_count(struct topology_counts *topology_counts, uint32_t pod, int delta, bool in_trial);
void topology_counts_forget_matches(struct topology_counts *topology_counts);

#endif
