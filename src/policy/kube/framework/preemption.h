/* preemption.h - DefaultPreemption: choose a node, and the pods to evict from it, for a pod that was refused
 *
 * Like decide(), preempt() commits nothing. */
#ifndef POLICY_KUBE_FRAMEWORK_PREEMPTION_H
#define POLICY_KUBE_FRAMEWORK_PREEMPTION_H

#include "policy/kube/framework/framework.h"

enum preemption_result {
    PREEMPTION_OFF,       /* the profile disables preemption, or there are no nodes */
    PREEMPTION_FORBIDDEN, /* the pod may not preempt */
    PREEMPTION_UNDER_WAY, /* the pod's earlier victims are still terminating */
    PREEMPTION_NOT_HELPFUL,
    PREEMPTION_FOUND,
};

struct candidate {
    uint32_t node;
    size_t first_victim, victim_count; /* a range of the preemption's `victims` */
    int64_t violations;                /* victims whose eviction violates a PodDisruptionBudget */
    int64_t cost[5];                   /* upstream's rules for choosing a node, in order; lower is better */
};

/* Zero the struct once, and then reuse it. */
struct preemption {
    enum preemption_result result;
    const struct candidate *chosen;   /* set for PREEMPTION_FOUND */
    VEC(struct candidate) candidates; /* without `every_node`, those that were not chosen may be left out */
    index_vec victims;
    size_t sample; /* the search stops at this many candidates */

    /* Set for PREEMPTION_NOT_HELPFUL. */
    const struct rejections *rejections; /* the filters' results with every lower-priority pod removed */
    uint32_t without_victims;
};

/* Whether kube-scheduler's gang plugins treat the gang as a PodGroup.  `gang` may be NONE. */
static inline bool run_is_pod_group(const struct run *run, uint32_t gang)
{
    if (gang >= run->trace->demand.gangs.len)
        return false;
    enum gang_source source = run->trace->demand.gangs.at[gang].source;
    return run->gangs[gang].minimum > 1 || source == GANG_NATIVE || source == GANG_COSCHEDULING;
}

struct preemption_options {
    usec now;        /* wall-clock time; used as the start time of pods that have not started */
    bool every_node; /* try all nodes, not a sample */
    const index_vec *preferred_victims; /* or NULL; among equally important pods, these are evicted first */
    const struct run
        *run_with_pod_groups; /* or NULL; its groups' pods are spared before others of their priority */
};

/* Call this directly after decide() has refused the pod. */
void preempt(struct framework *framework, const struct question *question,
             const struct preemption_options *options, struct preemption *preemption);

/* Negative if `a` is the better choice, 0 if the two are equal, and positive if `b` is better. */
int candidate_compare(const struct candidate *a, const struct candidate *b);

void preemption_release(struct preemption *preemption);

#endif
