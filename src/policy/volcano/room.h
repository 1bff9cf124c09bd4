/* room.h - whether a node has room for a task, either now or once its stopping pods have gone
 *
 * A session's view holds what Volcano shows to the Kubernetes filters: pipelined tasks are on their nodes,
 * and the victims of this session are already off theirs.  Two adjustments turn a node's spare room in that
 * view into Volcano's own figures:
 *
 *     idle        = spare + tentative    (tentative: the pipelined tasks, minus this session's victims)
 *     future idle = spare + stopping     (stopping: pods that were terminating before this session)
 *
 * An adjustment changes only when the same node changes in the view, so the framework's caches stay valid. */
#ifndef POLICY_VOLCANO_ROOM_H
#define POLICY_VOLCANO_ROOM_H

#include "policy/kube/framework/config.h"

struct room_adjustment {
    int64_t **amounts; /* [resource][node] */
    size_t entries;    /* how many pods are counted; if none, every amount is 0 */
};

struct room {
    struct room_adjustment tentative, stopping;
    size_t nodes; /* the length of each array of amounts */
};

void room_init(struct room *room, struct cluster *view);
void room_follow_nodes(struct room *room, struct cluster *view); /* after a node has joined the view */

/* With an `entries` of 1, add `sign` times a pod's requests to a node's amounts.  With -1, undo that. */
void room_adjust(struct room_adjustment *adjustment, const struct requests *requests, uint32_t node, int sign,
                 int entries);

static inline int64_t room_future_idle(const struct room *room, const struct cluster *view, uint32_t resource,
                                       uint32_t node)
{
    return cluster_spare(view, resource, node) + room->stopping.amounts[resource][node];
}

/* A copy of the configuration, in the view's arena, whose resource filters read the adjustments in `room`.
 * The filters of the original behave as if there were no adjustments. */
struct kube_config *room_configure(const struct room *room, const struct kube_config *config,
                                   struct cluster *view);

/* The resource filters. first_shortage_plugin refuses the same nodes as future_room_plugin, but names only
 * the first resource that is short. */
extern const struct kube_plugin idle_room_plugin, future_room_plugin, first_shortage_plugin;

#endif
