/* shared_room.h - divide waits between fragmentation and shortage, by what the free room could serve
 *
 * A scheduler judges each pod alone.  With 30 CPUs free in small pieces, each of 100 pods of 6 CPUs seems to
 * wait for fragmentation, although no packing would place more than 5 of them.  So after a run, the free room
 * of every instant is pooled and handed out to the waiting pods in queue order.  A pod that gets none waits
 * for a shortage instead.
 *
 * With the room in one piece, a pod that gets some would have started, and later pods could not have taken
 * it. So such a pod keeps its room for as long as what is free would do for it alone. */
#ifndef RUN_SHARED_ROOM_H
#define RUN_SHARED_ROOM_H

#include "run/joint_waits.h"

/* Call this once, when the run has ended and every wait whose cause claims room has been charged.  It changes
 * only the causes in `waits` and `gang_waits`.  A run with joint waits must keep no wait periods, and no
 * gang's period in it may claim room. */
void share_free_room(struct run *run, const struct joint_waits *joint);

#endif
