/* steps.h - a small run as a list of steps, and the cluster after each
 *
 * A step is one decision, or things of one kind that happen together.  A pod's wait is a step when its cause
 * first holds, and not at each further attempt. */
#ifndef ANALYSIS_LESSON_STEPS_H
#define ANALYSIS_LESSON_STEPS_H

#include "base/text.h"
#include "run/run.h"

/* Times are told to this, and a shorter wait is not told at all. */
#define STEP_RESOLUTION (10 * MILLISECOND)

/* In the order in which they happen within one instant. */
enum happening_kind {
    TOLD_NODE_JOINS,
    TOLD_NODE_CHANGES,
    TOLD_NODE_LEAVES,
    TOLD_POD_EVICTED,
    TOLD_POD_ENDED,
    TOLD_POD_FOUND, /* on a node already */
    TOLD_POD_ARRIVES,
    TOLD_POD_BOUND,
    TOLD_POD_WAITS,
    TOLD_JOB_WAITS,
};

/* What befalls one node, pod or gang. */
struct happening {
    usec time;
    enum happening_kind kind;
    uint32_t subject; /* its id */
    bool last;        /* it ends a pod that came or was bound in the same instant */
    bool partly;      /* some of the gang have been placed */
    const struct object *node;
    struct reason reason;
    const char *message; /* a batch scheduler's, or NULL */
};

typedef SPAN(struct happening) moment; /* what one step tells */

struct steps {
    const struct run *run;
    VEC(struct happening) happenings;
    VEC(moment) list;
    VEC(struct text) pod_names; /* made-up suffixes are replaced by numbers, as in web#2 */
    index_vec families;         /* by pod: the same small number for those of one gang or owner */
    index_vec lanes;            /* the pods, family by family */
    index_vec nodes;            /* every node that is ever there, by name */
    uint32_t resource;          /* the one in most demand, which is the one drawn */
    int64_t largest;            /* the most of it that a node has */
};

/* The run must outlive them. */
struct steps steps_of(const struct run *run);
void steps_release(struct steps *steps);

static inline const char *steps_pod_name(const struct steps *steps, uint32_t pod)
{
    return text_string(vec_address(steps->pod_names, pod));
}

/* What the pod asks of the resource that is drawn. */
int64_t steps_need(const struct steps *steps, uint32_t pod);

struct board {
    const struct object **nodes; /* by id; NULL while absent */
    index_vec placed, waiting;   /* pods, in the order in which they came to be so */
};

/* Before the first step. */
struct board board_make(const struct steps *steps);
void board_advance(struct board *board, const struct steps *steps, moment next);
void board_release(struct board *board);

#endif
