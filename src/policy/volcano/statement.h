/* statement.h - steps that change the session at once, but change the cluster only if they are committed
 *
 * One statement is open at a time.  It holds the steps taken since the previous statement was committed, kept
 * or discarded. */
#ifndef POLICY_VOLCANO_STATEMENT_H
#define POLICY_VOLCANO_STATEMENT_H

#include "policy/volcano/session.h"

void statement_begin(struct session *session);

void statement_allocate(struct session *session, uint32_t task, uint32_t node, struct choice choice);

/* Reserve room for a task that is not free yet.  The reservation lasts only for this session. */
void statement_pipeline(struct session *session, uint32_t task, uint32_t node);

/* Say that the task was pipelined to the node after evictions.  As in Volcano, that outlasts the statement,
 * even if it is discarded. */
void statement_nominate(struct session *session, uint32_t task, uint32_t node);

/* `kind` is STEP_PREEMPT or STEP_RECLAIM. */
void statement_evict(struct session *session, uint32_t victim, uint32_t evictor, enum step_kind kind);

static inline bool statement_is_empty(const struct session *session)
{
    return session->statement == session->steps.len;
}

/* Send the open statement's bindings and evictions. */
void statement_commit(struct session *session);

/* Send nothing, but leave the room taken until the session ends. */
void statement_keep(struct session *session);

void statement_discard(struct session *session);

/* A point in the open statement, to which a trial can return. */
struct statement_mark {
    size_t steps;
    uint32_t scan_start;
};

static inline struct statement_mark statement_mark(const struct session *session)
{
    return (struct statement_mark){ session->steps.len, session->scan_start };
}

void statement_undo_to(struct session *session, struct statement_mark mark);

/* Undo the pipelining, by earlier actions, of tasks that request nothing.  Those tasks become pending
 * again. */
void statements_unpipeline_best_effort(struct session *session);

/* At the end of a session, undo every step that was not sent. */
void statements_close(struct session *session);

#endif
