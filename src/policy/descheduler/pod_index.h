/* pod_index.h - the pods on nodes as a descheduler sees them, indexed so that a pass need not visit them all
 *
 * The roster follows the true cluster through pod_index_observe.  A resident lasts for the whole run, so
 * lists of them stay good while pods are being evicted.  Its own groups do not: copy before evicting. */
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
    uint64_t draw;       /* stands in for upstream's hash order */
    usec created, bound; /* to the second, as the API states them; they may be before the trace's start */
    bool leaving, ready, gone;

    const char *name; /* see pod_index_name */
    uint32_t slots[GROUPINGS];
    const char *refused_by; /* the plugin whose objections to evicting it are already recorded */
    uint64_t skip_reasons;
};

typedef VEC(struct pod_info *) pod_info_list;

struct group {
    uint32_t id, slot;     /* of its shape or workload, and its place among the live groups */
    pod_info_list members; /* in no set order */
    uint64_t revision;     /* when it last changed, by the roster's count */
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

    VEC(struct pod_info *) by_pod;       /* by pod; NULL for one that has not been on a node */
    struct group *groups[GROUPINGS];     /* by shape id, and by workload */
    VEC(struct group *) live[GROUPINGS]; /* those that have members, in no set order */
    uint64_t revision, nodes_revision;
    size_t group_room[GROUPINGS], known_shapes;
    VEC(uint64_t) node_pods_revision; /* by node: when its pods last changed */

    /* These count pods that have no node as well. */
    VEC(uint8_t) states;
    int32_t *present, *unready; /* by workload */
    struct map controlled;      /* controller to its pods */
};

void pod_index_init(struct pod_index *pod_index, struct engine *engine);
void pod_index_release(struct pod_index *pod_index);

/* Take in the nodes and shapes that the run has created.  Groups may move. */
void pod_index_follow_catalog(struct pod_index *pod_index);

void pod_index_observe(struct pod_index *pod_index, const struct change *change);

/* Replace the contents of `list` with the pods on a node, in no set order. */
void pod_index_on_node(const struct pod_index *pod_index, uint32_t node, pod_info_list *list);

/* The ids of the shapes that a selector matches, in any namespace. */
typedef SPAN(uint32_t) shape_ids;
shape_ids pod_index_shapes_matching(struct pod_index *pod_index, const struct selector *selector);

/* When the oldest member of a live group was created. */
usec pod_index_oldest(struct group *group);

const char *pod_index_name(struct pod_index *pod_index, struct pod_info *info);

/* The kind in the pod's owner reference, without its group; empty for a pod that has none. */
struct brief pod_index_owner_kind(const struct pod_index *pod_index, const struct pod_info *info);

/* Of a live group by shape. */
static inline const struct shape *group_shape(const struct group *group)
{
    return group->members.at[0]->shape;
}

static inline bool has_trait(const struct pod_info *info, enum pod_trait trait)
{
    return info->traits & BIT(trait);
}

/* Orders for vec_sort.  The second is the Kubernetes descheduler's: the least important pod first. */
int pods_by_draw(const void *left, const void *right);
int pods_by_importance(const void *left, const void *right);

#endif
