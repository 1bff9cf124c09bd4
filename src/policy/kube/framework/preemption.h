/* preemption.h - DefaultPreemption: which pods, on which node, should make way for a pod that was refused?
 *
 * Like deciding, it commits nothing. */
#ifndef POLICY_KUBE_FRAMEWORK_PREEMPTION_H
#define POLICY_KUBE_FRAMEWORK_PREEMPTION_H

#include "policy/kube/framework/framework.h"

enum preemption_result {
    PREEMPTION_OFF,       /* the profile has none, or there are no nodes */
    PREEMPTION_FORBIDDEN, /* the pod may not preempt */
    PREEMPTION_UNDER_WAY, /* its earlier victims are still stopping */
    PREEMPTION_NOT_HELPFUL,
    PREEMPTION_FOUND,
};

struct candidate {
    uint32_t node;
    size_t first_victim, victim_count; /* in the preemption's victims, most important first */
    int64_t violations;                /* victims that a disruption budget protects */
    int64_t cost[5];                   /* upstream's rules for choosing a node, in order; lower is better */
};

/* Zero it once, and reuse it. */
struct preemption {
    enum preemption_result result;
    const struct candidate *chosen; /* if found */
    VEC(struct candidate) candidates;
    index_vec victims;
    size_t sample; /* how many candidates end the search */

    /* If futile. */
    const struct rejections *rejections; /* with every lower pod gone */
    uint32_t without_victims;
};

struct preemption_options {
    usec now;                  /* by the wall clock: the start time of a pod that has not started */
    bool every_node;           /* try all nodes, not a sample */
    const index_vec *suspects; /* or NULL; among equally important pods, these are given up first */
};

/* Call it straight after `decide` has refused the pod. */
void preempt(struct framework *framework, const struct question *question,
             const struct preemption_options *options, struct preemption *preemption);

/* Below, at or above 0, as `a` is a better, equal or worse choice than `b`. */
int candidate_compare(const struct candidate *a, const struct candidate *b);

void preemption_release(struct preemption *preemption);

#endif
