/* tiers.h - combine the plugins' answers as Volcano combines them */
#ifndef POLICY_VOLCANO_TIERS_H
#define POLICY_VOLCANO_TIERS_H

#include "policy/volcano/session.h"

/* Negative if `a` goes first.  The first plugin that sees a difference decides.  If none does, jobs go by
 * creation time and then by name, and queues by name, so there are no ties. */
int order_jobs(const struct session *session, uint32_t a, uint32_t b);
int order_queues(const struct session *session, uint32_t a, uint32_t b);

/* Sorting a list that is nearly in order costs about one comparison for each item. */
void sort_jobs(const struct session *session, index_vec *jobs);
void sort_tasks(const struct session *session, index_vec *tasks);
void sort_queues(const struct session *session, index_vec *queues);

/* True if every plugin agrees. */
bool ask_valid(const struct session *session, const struct job_info *job);
bool ask_ready(const struct session *session, const struct job_info *job);
bool ask_allocatable(const struct session *session, uint32_t task, struct overrun *overrun);
bool ask_preemptive(const struct session *session, uint32_t task);

/* True if any plugin says so. */
bool ask_overused(const struct session *session, const struct volcano_queue *queue);

/* The first tier in which a plugin votes decides.  Within a tier, one rejection outweighs all permits.  True
 * if no plugin votes. */
bool ask_enqueueable(const struct session *session, const struct job_info *job, struct overrun *overrun);
bool ask_pipelined(const struct session *session, const struct job_info *job);

/* True if all plugins agree in the first tier that has this function.  False if no tier has it. */
bool ask_starving(const struct session *session, const struct job_info *job);

/* Choose the session's `victims` from its `candidates`, in the order in which to evict them.  `function` is
 * ASK_PREEMPTABLE or ASK_RECLAIMABLE. */
void ask_victims(struct session *session, enum volcano_function function, uint32_t task);

#endif
