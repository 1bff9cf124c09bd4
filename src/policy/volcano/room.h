/* room.h - whether a node has room for a task: now, or once its stopping pods have gone
 *
 * A session's view holds what Volcano shows to the Kubernetes filters: pipelined tasks are on their nodes,
 * and the victims of this session are off theirs.  Two ledgers turn its spare room into Volcano's own
 * figures:
 *
 *     idle        = spare + unreal       (unreal: the pipelined, less those victims)
 *     future idle = spare + stopping     (stopping: pods that were on their way out before the session)
 *
 * A ledger changes only together with the view's node, so the decider's caches stay true. */
#ifndef POLICY_VOLCANO_ROOM_H
#define POLICY_VOLCANO_ROOM_H

#include "policy/kube/framework/config.h"

struct room_adjustment {
    int64_t **amounts; /* [resource][node] */
    size_t entries;    /* while there are none, every amount is 0 */
};

struct room {
    struct room_adjustment tentative, stopping;
    size_t nodes; /* that the amounts have room for */
};

void room_init(struct room *room, struct cluster *view);
void room_follow_nodes(struct room *room, struct cluster *view); /* after a node has joined the view */

/* Enter `sign` times a pod's requests, or with a negative `entries`, strike that entry out. */
void room_adjust(struct room_adjustment *adjustment, const struct requests *requests, uint32_t node, int sign,
                 int entries);

static inline int64_t room_future_idle(const struct room *room, const struct cluster *view, uint32_t resource,
                                       uint32_t node)
{
    return cluster_spare(view, resource, node) + room->stopping.amounts[resource][node];
}

/* A copy of the configuration, in the view's arena, whose filters read these ledgers.  The original takes
 * them to be empty. */
struct kube_config *room_configure(const struct room *room, const struct kube_config *config,
                                   struct cluster *view);

/* The last is as the second, but names only the first resource that is short. */
extern const struct kube_plugin idle_room_plugin, future_room_plugin, first_shortage_plugin;

#endif
