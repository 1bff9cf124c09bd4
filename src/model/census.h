/* census.h - how many pods of some description each topology domain holds
 *
 * Topology spread and pod affinity ask this for every decision.  A kept census counts each description once,
 * when it is first asked for, and then follows the pods as they come and go: the shapes that it matches are
 * found through the catalog's label index and subscribe to it, so placing a pod tests no selector.
 * A recounted census walks every pod for every question, and is what --reference uses.
 *
 * Counts are maps from a domain (the symbol of a node's label value) to a number of pods. */
#ifndef MODEL_CENSUS_H
#define MODEL_CENSUS_H

#include "model/cluster.h"

/* As a topology: every node is a domain, known by its id. */
#define BY_NODE NONE

struct census_query {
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

struct census *census_create(struct cluster *cluster, bool recounted);
void census_destroy(struct census *census); /* accepts NULL */

/* Answers are good until the cluster next changes, by a trial or otherwise. */
const struct map *census_matching(struct census *census, const struct census_query *query);

/* The terms of placed pods that are about pods of this shape, in no set order.  Some may have no holders. */
const held_terms *census_terms_on(struct census *census, const struct shape *shape);

/* Each node's domain, by id; NONE where it lacks the label.  Good until a node object next changes. */
const sym *census_domains(struct census *census, sym topology);

/* For the cluster alone. */
void census_count(struct census *census, uint32_t pod, int delta, bool in_trial);
void census_forget_matches(struct census *census);

#endif
