/* cache.h - keep the session's tasks, and the sums over them, up to date with the cluster */
#ifndef POLICY_VOLCANO_CACHE_H
#define POLICY_VOLCANO_CACHE_H

#include "policy/volcano/session.h"

/* Take in a change.  `ours` says, of a new pod, whether it is Volcano's. */
void cache_observe(struct session *session, const struct change *change, bool ours);
void cache_move_task(struct session *session, uint32_t task, enum task_state state);

#endif
