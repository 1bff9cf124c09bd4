/* pod_index.h - the pods that are bound to nodes, indexed so that a pass does not have to visit them all
 *
 * pod_index_observe keeps the index in step with the true cluster.  A pod_info lasts for the whole run, so a
 * plugin's own lists stay valid while it evicts pods.  An eviction changes a group's `members`, so copy that
 * list before evicting. */
#ifndef POLICY_DESCHEDULER_POD_INDEX_H
#define POLICY_DESCHEDULER_POD_INDEX_H

#include "base/bits.h"
#include "engine/actions.h"
#include "policy/descheduler/pod_facts.h"

enum grouping { BY_SHAPE, BY_WORKLOAD, GROUPINGS };

struct pod_info {
    const struct shape *shape;
    const struct pod_facts *facts;
    uint32_t pod, node;
    uint32_t workload; /* or NONE */
    uint64_t controller;
    uint64_t traits;
    uint64_t draw; /* a random key that replaces the order of upstream's Go maps */
    /* These are rounded down to whole seconds, as in the API.  They may be before the start of the trace. */
    usec created, bound;
    bool leaving, running, ready, gone;

    const char *name; /* see pod_index_name */
    uint32_t slots[GROUPINGS];
    const char *refused_by; /* the plugin for which `skip_reasons` have been recorded, or NULL */
    uint64_t skip_reasons;
};

typedef VEC(struct pod_info *) pod_info_list;

struct group {
    uint32_t id, slot;     /* the id of its shape or workload, and its index in `live` */
    pod_info_list members; /* unordered */
    uint64_t revision;     /* the index's revision when the group last changed */
    usec oldest;           /* see pod_index_oldest */
    uint64_t oldest_revision;
};

struct pod_index {
    struct engine *engine;
    const struct run *run;
    const struct cluster *cluster;
    struct arena arena;
    struct parser *parser;
    struct map facts, matches;

    VEC(struct pod_info *) by_pod;       /* NULL for a pod that has never been on a node */
    struct group *groups[GROUPINGS];     /* by shape id, and by workload */
    VEC(struct group *) live[GROUPINGS]; /* the groups that have members, unordered */
    uint64_t revision, nodes_revision;
    size_t group_room[GROUPINGS], known_shapes;
    VEC(uint64_t) node_pods_revision; /* by node: the revision at which its pods last changed */

    /* These also count pods that are not bound to a node. */
    VEC(uint8_t) states;
    int32_t *present, *unready; /* by workload */
    struct map controlled;      /* by controller: the number of its pods */
};

void pod_index_init(struct pod_index *pod_index, struct engine *engine);
void pod_index_release(struct pod_index *pod_index);

/* Extend the index for nodes and shapes that the run has created.  Pointers to groups may become invalid. */
void pod_index_follow_catalog(struct pod_index *pod_index);

void pod_index_observe(struct pod_index *pod_index, const struct change *change);

/* Replace the contents of `list` with the pods on a node, unordered. */
void pod_index_on_node(const struct pod_index *pod_index, uint32_t node, pod_info_list *list);

/* The ids of the shapes that a selector matches, in any namespace. */
typedef SPAN(uint32_t) shape_ids;
shape_ids pod_index_shapes_matching(struct pod_index *pod_index, const struct selector *selector);

/* When the oldest member of a live group was created. */
usec pod_index_oldest(struct group *group);

const char *pod_index_name(struct pod_index *pod_index, struct pod_info *info);

/* The kind in the pod's owner reference, without the API group.  Empty for a pod that has no owner. */
struct brief pod_index_owner_kind(const struct pod_index *pod_index, const struct pod_info *info);

/* `group` must be a BY_SHAPE group that has members. */
static inline const struct shape *group_shape(const struct group *group)
{
    return group->members.at[0]->shape;
}

static inline bool has_trait(const struct pod_info *info, enum pod_trait trait)
{
    return info->traits & BIT(trait);
}

/* Comparators for vec_sort. pods_by_importance is the Kubernetes descheduler's order, with the least
 * important pod first. */
int pods_by_draw(const void *left, const void *right);
int pods_by_importance(const void *left, const void *right);

#endif
