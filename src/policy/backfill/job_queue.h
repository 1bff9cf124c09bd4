/* job_queue.h - the state of the fifo and backfill schedulers
 *
 * Gangs wait in one queue, in order of submission.  The first gang, the head, starts when it fits.  Until
 * then `fifo` starts nothing else.  `backfill` finds the shadow time: the earliest expected end of a pod
 * after which the head would fit.  A later gang may start now if it ends by the shadow time, or if the head
 * would still fit beside it at that time.
 *
 *     4 CPUs, time ->     A A A A|H H H        H needs 3 CPUs, and the shadow time is the end of A.
 *                         A A A A|H H H        s ends before the shadow time.
 *                         s s . .|H H H        L ends later, but takes a CPU that H will not need.
 *                         L L L L|L L L
 *
 * Every trial placement is made in the view and then undone, so that kube-scheduler's filters check it. */
#ifndef POLICY_BACKFILL_JOB_QUEUE_H
#define POLICY_BACKFILL_JOB_QUEUE_H

#include "base/bucket.h"
#include "engine/gangs.h"
#include "engine/scheduler.h"
#include "policy/kube/framework/framework.h"

/* The queue's state for one gang. */
struct queued_gang {
    index_vec pods; /* waiting, oldest first */
    /* What all its waiting pods share: empty and NULL if they may differ. */
    amounts needs;
    const struct shape *shape;
    usec estimate;  /* as the gang states it, or the default */
    int32_t placed; /* members that have a node or have finished */
    usec rank;      /* the time by which the queue is ordered */
    usec expected;  /* until when the queue waits for more of its pods to be created */
    bool in_queue, guessed;
    struct reason reason;
    bool fits_no_node; /* it is not first, and `reason` says why its first pod could use no node anyway */
    uint64_t checked_in_epoch; /* the queue's `epoch` when `never_fits` was computed */
    bool never_fits;           /* it would not fit even after every pod with an expected end has ended */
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

/* The nodes have room for no more than `pods` pods that each have this need. */
struct room_limit {
    struct amount need;
    size_t pods;
};

typedef VEC(struct room_limit) room_limits;

struct reservation {
    usec shadow;
    VEC(bool) wanted; /* by node: whether the head would use the node */
    double *extra;    /* by resource: what the head would leave free at the shadow time */
    /* The head's need for which it leaves the least room; the value is 0 if there is none.  By node,
     * `remainders` has what is left of that resource and too little for one more of the head's pods. */
    struct room_limit tightest;
    VEC(int64_t) remainders;
};

struct job_queue {
    struct scheduler base;
    struct engine *engine;
    struct run *run;
    const struct kube_config *config;
    const struct routing *routing;
    sym name; /* its schedulerName; empty if it schedules every pod */
    bool backfills;
    bool counts_room; /* room_counts.c may be used */
    double run_time_factor;
    struct cluster *view;
    struct framework *framework;
    struct bucket bucket;
    usec busy_until;

    struct queued_gang *queued_gangs;
    index_vec order;                        /* the waiting gangs, head first */
    VEC(struct expected_end) expected_ends; /* earliest first */
    struct map expected_end_times;          /* by pod: its expected end, plus 1 */
    struct map sent;                        /* by pod: when its binding was sent, plus 1 */
    uint64_t epoch;                         /* counts changes to the nodes and to the pods that never end */
    struct reservation reservation;
    bool some_fit_no_node; /* some gang has had `fits_no_node` */
};

static inline bool job_queue_takes(const struct job_queue *queue, const struct shape *shape)
{
    return !queue->name || routing_destination(queue->routing, shape) == queue->name;
}

static inline uint32_t job_queue_profile(const struct job_queue *queue, const struct shape *shape)
{
    uint32_t profile = kube_config_profile_for(queue->config, shape);
    return profile == NONE ? 0 : profile;
}

/* job_queue.c: which gangs wait, and why. */
void job_queue_observe(struct job_queue *queue, const struct change *change);
void job_queue_expect(struct job_queue *queue, uint32_t gang);
void job_queue_set_wait_reason(struct job_queue *queue, uint32_t gang, struct reason reason,
                               const char *message);
void job_queue_wait_in_line(struct job_queue *queue, uint32_t gang); /* for a gang that is not the head */
void job_queue_start(struct job_queue *queue, uint32_t gang, const placements *chosen);
void job_queue_finish(struct job_queue *queue);

/* The size of the gang's next batch: how many of its waiting pods must start together. */
size_t job_queue_batch(const struct job_queue *queue, uint32_t gang);

/* Whether the gang's next batch would be expected to end after `time` if it were sent now. */
bool job_queue_outlasts(const struct job_queue *queue, uint32_t gang, usec time);

/* fitting.c: trial placements. */

/* Whether the gang's next batch requests no more than `spare`, which is indexed by resource.  A NULL `spare`
 * stands for what is free in the whole cluster. */
bool batch_is_within(const struct job_queue *queue, uint32_t gang, const double *spare);

/* Place the gang's next batch in the view, avoiding the nodes marked in `avoided` where possible.  If the
 * batch does not fit, leave the view unchanged, give the cause in *why and `message`, and return false.
 * `avoided`, `why` and `message` may be NULL. */
bool batch_place(struct job_queue *queue, uint32_t gang, const bool *avoided, placements *chosen,
                 struct reason *why, struct text *message);
void batch_withdraw(struct job_queue *queue, placements *chosen);

/* Find the first expected end, from `earliest` to `latest`, after which the gang's next batch fits, and store
 * it in the queue's `reservation`.  Returns false if there is none. */
bool batch_reserve(struct job_queue *queue, uint32_t gang, usec earliest, usec latest);

/* room_counts.c: each answer is false if in doubt. */

/* Whether the nodes are sure to have room for too few of the pods of the gang's next batch.  `known`
 * remembers the limits that were found, which hold until room is freed.  It may be NULL. */
bool batch_exceeds_room(const struct job_queue *queue, uint32_t gang, room_limits *known);

/* Whether batch_place is sure to succeed. */
bool batch_surely_fits(struct job_queue *queue, uint32_t gang);

/* Whether the head is sure not to fit at the shadow time beside the gang's next batch, wherever that is
 * placed. */
bool batch_surely_delays_head(const struct job_queue *queue, uint32_t gang);

/* Set the reservation's `tightest` and `remainders`.  The view must be as at the shadow time, with the head.
 */
void reservation_count_room(struct job_queue *queue, uint32_t head);

/* pass.c: go through the queue once, and start the gangs that may start.  Returns when to look again even if
 * nothing changes, or NEVER. */
usec job_queue_pass(struct job_queue *queue);

#endif
