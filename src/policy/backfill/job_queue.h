/* job_queue.h - the state of the fifo and backfill schedulers
 *
 * Gangs stand in one line, in order of submission.  The head starts when it fits.  Until then `fifo` starts
 * nothing, and `backfill` finds the shadow time: the first estimated end after which the head would fit.  A
 * later gang may start if it ends by then, or if the head would still fit then beside it.
 *
 *     4 CPUs, time ->     A A A A|H H H        H needs 3 CPUs, and the shadow time is the end of A.
 *                         A A A A|H H H        s ends before then.
 *                         s s . .|H H H        L does not, but takes a CPU that H will not need.
 *                         L L L L|L L L
 *
 * Every what-if is made in the view itself and taken back, so that kube-scheduler's filters judge it. */
#ifndef POLICY_BACKFILL_JOB_QUEUE_H
#define POLICY_BACKFILL_JOB_QUEUE_H

#include "base/bucket.h"
#include "engine/gangs.h"
#include "engine/scheduler.h"
#include "policy/kube/framework/framework.h"

/* By gang. */
struct queued_gang {
    index_vec pods; /* waiting, oldest first */
    int32_t placed; /* members that have a node or have finished */
    usec rank;      /* its place in the line */
    usec expected;  /* until when the line waits for more of its pods */
    bool in_queue, guessed;
    struct reason reason;
    uint64_t checked_in_epoch; /* the line's epoch in which `hopeless` was found */
    bool never_fits;           /* it would not fit even if all finite work ended */
};

/* A placed pod that is expected to end. */
struct expected_end {
    usec ends;
    uint32_t pod, node;
};

struct placement {
    uint32_t pod, node, runner_up;
};

typedef VEC(struct placement) placements;

struct reservation {
    usec shadow;
    VEC(bool) wanted; /* by node: the head would go there */
    double *extra;    /* by resource: what is free at the shadow time beside the head */
};

struct job_queue {
    struct scheduler base;
    struct engine *engine;
    struct run *run;
    const struct kube_config *config;
    const struct routing *routing;
    sym name; /* empty if it takes every pod */
    bool backfills;
    struct cluster *view;
    struct framework *framework;
    struct bucket bucket;
    usec busy_until;

    struct queued_gang *queued_gangs;
    index_vec order;                        /* gangs */
    VEC(struct expected_end) expected_ends; /* by end */
    struct map expected_end_times;          /* by pod, plus 1 */
    struct map sent;                        /* by pod: when its binding left, plus 1 */
    uint64_t epoch;                         /* counts changes to the nodes and to the pods that never end */
    struct reservation reservation;
};

static inline bool job_queue_takes(const struct job_queue *queue, const struct shape *shape)
{
    return !queue->name || routing_destination(queue->routing, shape) == queue->name;
}

/* line.c: who waits, and why. */
void job_queue_observe(struct job_queue *queue, const struct change *change);
void job_queue_expect(struct job_queue *queue, uint32_t gang);
void job_queue_set_wait_reason(struct job_queue *queue, uint32_t gang, struct reason reason,
                               const char *message);
void job_queue_start(struct job_queue *queue, uint32_t gang, const placements *chosen);
void job_queue_finish(struct job_queue *queue);

/* How many of a gang's waiting pods must start together. */
size_t job_queue_batch(const struct job_queue *queue, uint32_t gang);

/* When the gang's next batch would be expected to end if it were sent now; NEVER for a service. */
usec job_queue_expected_end(const struct job_queue *queue, uint32_t gang);

/* fitting.c: what-ifs. */

/* Whether the next batch asks for no more than `spare`, by resource; NULL for what the cluster has free. */
bool batch_is_within(const struct job_queue *queue, uint32_t gang, const double *spare);

/* Put the next batch in the view, or leave the view as it was and return false, with the cause in *why and
 * `message` if those are given.  It keeps off the nodes in `shunned`, which may be NULL, where it can. */
bool batch_place(struct job_queue *queue, uint32_t gang, const bool *avoided, placements *chosen,
                 struct reason *why, struct text *message);
void batch_withdraw(struct job_queue *queue, placements *chosen);

/* Find the first estimated end, from `earliest` to `latest`, after which the batch fits, and keep the
 * reservation. False if there is none. */
bool batch_reserve(struct job_queue *queue, uint32_t gang, usec earliest, usec latest);

/* pass.c: go down the line once.  Return when to look again even if nothing changes, or NEVER. */
usec job_queue_pass(struct job_queue *queue);

#endif
