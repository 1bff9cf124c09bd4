/* pooled_room.h - the free room on the nodes that a pod may use, as if it were in one piece
 *
 * Pods that may use the same nodes form a class.  Nodes that are open to the same classes form a set, and
 * only each set's sums are kept.  So a change to a node costs the same however many classes there are. */
#ifndef RUN_POOLED_ROOM_H
#define RUN_POOLED_ROOM_H

#include "run/run.h"

struct pooled_room *pooled_room_create(const struct run *run);
void pooled_room_destroy(struct pooled_room *room);

/* The class of a pod as of `time`, by its node selector and affinity, its tolerations and its volumes.  Ask
 * for every class before setting the first node. */
uint32_t pooled_room_class(struct pooled_room *room, const struct shape *shape, uint32_t only_node,
                           usec time);

/* `object` is NULL for a node that has gone. */
void pooled_room_set_node(struct pooled_room *room, uint32_t node, const struct object *object);

/* Count `needs` as used on the node, or with a `sign` of -1, as free again. */
void pooled_room_use(struct pooled_room *room, uint32_t node, amounts needs, int sign);

/* Begin to hand out the room that is free now.  Handing out changes nothing that a later round sees. */
void pooled_room_begin_round(struct pooled_room *room);

/* Hand room to a pod, and return NONE.  If too little is left, return a resource that is short: `suspect` if
 * it is one of them.  A resource that none of the nodes offers is not checked, as a scheduler may ignore it.
 */
uint32_t pooled_room_take(struct pooled_room *room, uint32_t class, amounts needs, uint32_t suspect);

/* The most of a resource that pooled_room_take could still hand to a pod of the class. */
double pooled_room_left(const struct pooled_room *room, uint32_t class, uint32_t resource);

/* Hand a pod whatever is left of the room that it needs, if the room that is free would do for this pod
 * alone. Return whether it would. */
bool pooled_room_keep(struct pooled_room *room, uint32_t class, amounts needs);

/* pooled_room_give_back undoes what was taken since the last pooled_room_mark. */
void pooled_room_mark(struct pooled_room *room);
void pooled_room_give_back(struct pooled_room *room);

/* The number of sets, which bounds the cost of beginning a round and of handing room to a pod. */
size_t pooled_room_sets(const struct pooled_room *room);

#endif
