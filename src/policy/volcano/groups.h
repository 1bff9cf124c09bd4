/* groups.h - gangs as Volcano's PodGroups: their phases, and what they add to their queues' sums */
#ifndef POLICY_VOLCANO_GROUPS_H
#define POLICY_VOLCANO_GROUPS_H

#include "policy/volcano/session.h"

/* The job of a gang.  The job is created on first use. */
struct job_info *group_get(struct session *session, uint32_t gang);
/* The index of the role with that name, or `role_count` if the job has no such role. */
uint32_t group_role(const struct job_info *job, sym name);
void group_mark_changed(struct session *session, struct job_info *job);

/* After a job has changed, update its list of pending tasks, its queue's lists and its queue's sums. */
void group_refresh(struct session *session, struct job_info *job);
void group_enqueue(struct session *session, struct job_info *job);

/* Set a changed job's PodGroup phase, as Volcano does at the end of a session. */
void group_update_phase(struct session *session, struct job_info *job);

#endif
