/* tiers.h - combine the plugins' answers as Volcano combines them */
#ifndef POLICY_VOLCANO_TIERS_H
#define POLICY_VOLCANO_TIERS_H

#include "policy/volcano/session.h"

/* Negative if `a` goes first.  The first plugin that sees a difference decides.  If none does, jobs go by
 * creation time and then by name, and queues by name, so there are no ties. */
int order_jobs(const struct session *session, uint32_t a, uint32_t b);
int order_queues(const struct session *session, uint32_t a, uint32_t b);
int order_subgroups(const struct session *session, const struct subgroup *a, const struct subgroup *b);

/* Negative if the queue `a` loses its tasks to `reclaimer` before the queue `b` does. */
int order_victim_queues(const struct session *session, const struct volcano_queue *a,
                        const struct volcano_queue *b, const struct volcano_queue *reclaimer);

/* Sorting a list that is nearly in order costs about one comparison for each item. */
void sort_jobs(const struct session *session, index_vec *jobs);
void sort_tasks(const struct session *session, index_vec *tasks);
void sort_queues(const struct session *session, index_vec *queues);

/* True if every plugin agrees. */
bool ask_valid(const struct session *session, const struct job_info *job);
bool ask_ready(const struct session *session, const struct job_info *job);
bool ask_allocatable(const struct session *session, uint32_t task, struct overrun *overrun);
bool ask_preemptive(struct session *session, const uint32_t *tasks, size_t count); /* tasks of one job */

/* If the job has no subgroup policy, its one subgroup is ready, or pipelined, when the job is. */
bool ask_subgroup_ready(const struct session *session, const struct subgroup *subgroup);
bool ask_subgroup_pipelined(const struct session *session, const struct subgroup *subgroup);

/* True if any plugin says so. */
bool ask_overused(const struct session *session, const struct volcano_queue *queue);

/* The first tier in which a plugin votes decides.  Within a tier, one rejection outweighs all permits.  True
 * if no plugin votes. */
bool ask_enqueueable(const struct session *session, const struct job_info *job, struct overrun *overrun);
bool ask_pipelined(const struct session *session, const struct job_info *job);

/* True if all plugins agree in the first tier that has this function.  False if no tier has it. */
bool ask_starving(const struct session *session, const struct job_info *job);

/* Choose the session's `victims` from its `candidates`, in the order in which to evict them.  `function` is
 * ASK_PREEMPTABLE, ASK_RECLAIMABLE or one of their ASK_GANG_ forms, which keep the candidates' order. */
void ask_victims(struct session *session, enum volcano_function function, uint32_t task);

#endif
