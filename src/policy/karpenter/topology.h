/* topology.h - the spread constraints and the pod affinities of a plan's pods, as Karpenter counts them
 *
 * A new node may still be in several domains.  A pod with such a rule narrows them, and is counted once only
 * one is left.  A pod's preferences are rules too, until it gives them up: at each level of relaxation, one
 * more is dropped. */
#ifndef POLICY_KARPENTER_TOPOLOGY_H
#define POLICY_KARPENTER_TOPOLOGY_H

#include "policy/karpenter/plan.h"

struct topology_group;

struct topology_rule {
    struct topology_group *group;
    size_t dropped_at; /* the level from which it no longer applies */
    bool selects_self;
};

/* All that the plan knows of the pods of one shape. */
struct shape_rules {
    const struct shape *shape;
    VEC(struct topology_rule) rules;
    VEC(struct topology_group *) counted_in;
    VEC(const struct node_preference *) node_preferences; /* the heaviest first */
    size_t first_node_level; /* the last level at which the heaviest of those applies */
    size_t last_level;       /* at which no preference is left */

    /* For solver.c, to skip what it knows to fail. */

    size_t failed_after; /* 1 more than the number of pods that had a place when one of this shape had none */
    struct planned_pod failure;
};

struct topology {
    struct plan *plan;
    VEC(struct topology_group *) groups;
    struct map group_of, domains_of;
    VEC(struct shape_rules *) shapes;
    struct map rules_of; /* by shape id */
    size_t placed;
};

void topology_init(struct topology *topology, struct plan *plan);
void topology_release(struct topology *topology);

struct shape_rules *topology_rules_of(const struct topology *topology, uint32_t pod);

bool topology_allows_host(const struct topology *topology, const struct shape_rules *rules, size_t level,
                          const struct host *host);

/* Narrow `offers`, which are those of the new node with this number, to where the pod may be.  Return whether
 * any are left. */
bool topology_narrow(const struct topology *topology, const struct shape_rules *rules, size_t level,
                     uint32_t number, struct offer_index *index, uint64_t *offers);

/* Count a pod that has been given a place. */
void topology_add_to_host(struct topology *topology, const struct shape_rules *rules,
                          const struct host *host);
void topology_add_to_new_node(struct topology *topology, const struct shape_rules *rules, uint32_t number);

#endif
