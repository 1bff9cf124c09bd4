/* plan.h - pods that need a place, the nodes that they may use, and the new nodes that solver.h finds for
 * them */
#ifndef POLICY_KARPENTER_PLAN_H
#define POLICY_KARPENTER_PLAN_H

#include "model/cluster.h"
#include "policy/karpenter/offer_index.h"

/* What lasts from one plan to the next. */
struct planner {
    const struct karpenter_config *config;
    struct cluster *cluster; /* it must keep topology counts */
    struct kube_release release;
    bool reference, ignores_preferences;
    usec now;
    struct offer_index *indices; /* by pool */
    size_t daemon_steps;         /* those that the indices reflect */
};

void planner_init(struct planner *planner, const struct karpenter_config *config, struct cluster *cluster,
                  const struct settings *settings, bool reference);
void planner_release(struct planner *planner);

/* Call this before planning.  Time must not go back. */
void planner_advance(struct planner *planner, usec now);

/* A node that exists or has been launched, and is not being removed. */
struct host {
    const struct object *node;    /* for a booting node: as it will be when it is ready */
    const struct node_pool *pool; /* or NULL */
    amounts capacity;
    bool is_booting;
    bool is_settling; /* its consolidateAfter has not passed, so consolidation moves no pod to it */

    /* The plan fills these. */
    index_vec pods;
    int64_t *taken; /* by resource; NULL if it has no pods */
};

/* A node to launch. */
struct new_node {
    struct offer_index *index;
    uint64_t *offers;
    index_vec pods;
    int64_t *taken;                   /* by resource */
    const struct requests *too_large; /* the requests for which it last lacked room */
};

enum pod_need { NEED_PENDING, NEED_LEAVING_NODE, NEED_CANDIDATE_NODE };

/* How close a new node came to taking a pod, from the furthest. */
enum shortfall {
    SHORT_OF_DEVICES, /* Karpenter plans nothing for a pod with ResourceClaims */
    SHORT_OF_POOL,
    SHORT_OF_SIZE,
    SHORT_OF_PORT,
    SHORT_OF_VOLUME,
    SHORT_OF_ZONE,
    SHORT_OF_TOPOLOGY,
    SHORT_OF_MIN_VALUES,
    SHORT_OF_LIMIT,
    SHORT_OF_NOTHING
};

struct planned_pod {
    uint32_t pod;
    enum pod_need need;

    /* The plan fills these. */
    enum shortfall shortfall;     /* SHORT_OF_NOTHING if the pod has a place */
    const struct node_pool *pool; /* the pool that `shortfall` is about, or NULL */
    uint32_t host;                /* or NONE */
};

struct plan {
    struct planner *planner;
    uint64_t seed;          /* for ties */
    bool needs_one_node;    /* planning may stop at a second new node */
    VEC(struct host) hosts; /* in the order in which pods try them */
    VEC(struct planned_pod) pods;
    VEC(struct new_node) new_nodes;
};

void plan_release(struct plan *plan);

#endif
