/* line.h - the state of the fifo and backfill schedulers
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
#ifndef POLICY_BACKFILL_LINE_H
#define POLICY_BACKFILL_LINE_H

#include "base/bucket.h"
#include "engine/gangs.h"
#include "policy/kube/framework/decider.h"

/* By gang. */
struct applicant {
    index_vec pods; /* waiting, oldest first */
    int32_t placed; /* members that have a node or have finished */
    usec rank;      /* its place in the line */
    usec expected;  /* until when the line waits for more of its pods */
    bool in_line, guessed;
    struct reason reason;
    uint64_t judged_in; /* the line's epoch in which `hopeless` was found */
    bool hopeless;      /* it would not fit even if all finite work ended */
};

/* A placed pod that is expected to end. */
struct lease {
    usec ends;
    uint32_t pod, node;
};

struct placement {
    uint32_t pod, node, runner_up;
};

typedef VEC(struct placement) placements;

struct reservation {
    usec shadow;
    bool *wanted;  /* by node: the head would go there */
    double *extra; /* by resource: what is free at the shadow time beside the head */
};

struct line {
    struct scheduler base;
    struct engine *engine;
    struct run *run;
    const struct kube_config *config;
    const struct routing *routing;
    sym name; /* empty if it takes every pod */
    bool backfills;
    struct cluster *view;
    struct decider *decider;
    struct bucket bucket;
    usec busy_until;

    struct applicant *applicants;
    index_vec order;          /* gangs */
    VEC(struct lease) leases; /* by end */
    struct map lease_ends;    /* by pod, plus 1 */
    struct map sent;          /* by pod: when its binding left, plus 1 */
    uint64_t epoch;           /* counts changes to the nodes and to the pods that never end */
    struct reservation reservation;
};

static inline bool line_takes(const struct line *line, const struct shape *shape)
{
    return !line->name || routing_destination(line->routing, shape) == line->name;
}

/* line.c: who waits, and why. */
void line_observe(struct line *line, const struct change *change);
void line_expect(struct line *line, uint32_t gang);
void line_judge(struct line *line, uint32_t gang, struct reason reason, const char *message);
void line_start(struct line *line, uint32_t gang, const placements *chosen);
void line_finish(struct line *line);

/* How many of a gang's waiting pods must start together. */
size_t line_batch(const struct line *line, uint32_t gang);

/* When the gang's next batch would be expected to end if it were sent now; NEVER for a service. */
usec line_expected_end(const struct line *line, uint32_t gang);

/* fitting.c: what-ifs. */

/* Whether the next batch asks for no more than `spare`, by resource; NULL for what the cluster has free. */
bool batch_is_within(const struct line *line, uint32_t gang, const double *spare);

/* Put the next batch in the view, or leave the view as it was and return false, with the cause in *why and
 * `message` if those are given.  It keeps off the nodes in `shunned`, which may be NULL, where it can. */
bool batch_place(struct line *line, uint32_t gang, const bool *shunned, placements *chosen,
                 struct reason *why, struct text *message);
void batch_withdraw(struct line *line, placements *chosen);

/* Find the first estimated end, from `earliest` to `latest`, after which the batch fits, and keep the
 * reservation. False if there is none. */
bool batch_reserve(struct line *line, uint32_t gang, usec earliest, usec latest);

/* pass.c: go down the line once.  Return when to look again even if nothing changes, or NEVER. */
usec line_pass(struct line *line);

#endif
