/* cache.h - keep the session's tasks, and the sums over them, up to date with the cluster */
#ifndef POLICY_VOLCANO_CACHE_H
#define POLICY_VOLCANO_CACHE_H

#include "policy/volcano/session.h"

/* Apply a change in the cluster to the session.  `ours` is true if the change adds a pod that Volcano
 * schedules. */
void cache_observe(struct session *session, const struct change *change, bool ours);
/* Set a task's state, and update the counts and sums of its role, its job and its queues. */
void cache_move_task(struct session *session, uint32_t task, enum task_state state);

#endif
