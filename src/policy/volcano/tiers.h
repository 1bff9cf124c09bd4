/* tiers.h - the plugins' answers, combined as Volcano combines them */
#ifndef POLICY_VOLCANO_TIERS_H
#define POLICY_VOLCANO_TIERS_H

#include "policy/volcano/session.h"

/* Orders are total: the first plugin that sees a difference decides, and then age and name.  Negative if the
 * first goes first. */
int order_jobs(const struct session *session, uint32_t a, uint32_t b);
int order_queues(const struct session *session, uint32_t a, uint32_t b);

/* A list that is nearly in order costs one comparison an item. */
void sort_jobs(const struct session *session, index_vec *jobs);
void sort_tasks(const struct session *session, index_vec *tasks);
void sort_queues(const struct session *session, index_vec *queues);

/* Every plugin must agree. */
bool ask_valid(const struct session *session, const struct job_info *job);
bool ask_ready(const struct session *session, const struct job_info *job);
bool ask_allocatable(const struct session *session, uint32_t task, struct overrun *overrun);
bool ask_preemptive(const struct session *session, uint32_t task);

/* One is enough. */
bool ask_overused(const struct session *session, const struct volcano_queue *queue);

/* The first tier in which somebody votes decides, and a rejection outweighs any permit. */
bool ask_enqueueable(const struct session *session, const struct job_info *job, struct overrun *overrun);
bool ask_pipelined(const struct session *session, const struct job_info *job);

/* Every plugin of the first tier that has an opinion must agree. */
bool ask_starving(const struct session *session, const struct job_info *job);

/* From the session's `candidates` to its `victims`, the first to go first.  `function` is ASK_PREEMPTABLE or
 * ASK_RECLAIMABLE. */
void ask_victims(struct session *session, enum volcano_function function, uint32_t task);

#endif
