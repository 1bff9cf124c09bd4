/* groups.h - gangs as Volcano's PodGroups: their phases, and what they add to their queues' sums */
#ifndef POLICY_VOLCANO_GROUPS_H
#define POLICY_VOLCANO_GROUPS_H

#include "policy/volcano/session.h"

struct job_info *group_get(struct session *session, uint32_t gang);
uint32_t group_role(const struct job_info *job, sym name);
void group_mark_changed(struct session *session, struct job_info *job);

/* Bring a changed job's lists, and its part in its queue's sums, up to date. */
void group_refresh(struct session *session, struct job_info *job);
void group_enqueue(struct session *session, struct job_info *job);

/* Give a changed job the phase that a session's end gives it. */
void group_update_phase(struct session *session, struct job_info *job);

#endif
