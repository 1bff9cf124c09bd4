/* frames.h - a small run as a list of steps, and the cluster after each
 *
 * A step is one decision, or things of one kind that happen together.  A pod's wait is a step when its cause
 * first holds, and not at each further attempt. */
#ifndef ANALYSIS_LESSON_FRAMES_H
#define ANALYSIS_LESSON_FRAMES_H

#include "base/text.h"
#include "run/run.h"

/* Times are told to this, and a shorter wait is not told at all. */
#define FRAME_RESOLUTION (10 * MILLISECOND)

/* In the order in which they happen within one instant. */
enum frame_event_kind {
    FRAME_NODE_JOINS,
    FRAME_NODE_CHANGES,
    FRAME_NODE_LEAVES,
    FRAME_POD_EVICTED,
    FRAME_POD_ENDED,
    FRAME_POD_FOUND, /* on a node already */
    FRAME_POD_ARRIVES,
    FRAME_POD_BOUND,
    FRAME_POD_WAITS,
    FRAME_JOB_WAITS,
};

/* What befalls one node, pod or gang. */
struct frame_event {
    usec time;
    enum frame_event_kind kind;
    uint32_t subject; /* its id */
    bool last;        /* it ends a pod that came or was bound in the same instant */
    bool partly;      /* some of the gang have been placed */
    const struct object *node;
    struct reason reason;
    const char *message; /* a batch scheduler's, or NULL */
};

typedef SPAN(struct frame_event) frame; /* what one step tells */

struct frames {
    const struct run *run;
    VEC(struct frame_event) events;
    VEC(frame) list;
    VEC(struct text) pod_names; /* made-up suffixes are replaced by numbers, as in web#2 */
    index_vec families;         /* by pod: the same small number for those of one gang or owner */
    index_vec lanes;            /* the pods, family by family */
    index_vec nodes;            /* every node that is ever there, by name */
    uint32_t resource;          /* the one in most demand, which is the one drawn */
    int64_t largest;            /* the most of it that a node has */
};

/* The run must outlive them. */
struct frames frames_of(const struct run *run);
void frames_release(struct frames *frames);

static inline const char *frames_pod_name(const struct frames *frames, uint32_t pod)
{
    return text_string(vec_address(frames->pod_names, pod));
}

/* What the pod asks of the resource that is drawn. */
int64_t frames_need(const struct frames *frames, uint32_t pod);

struct node_diagram {
    const struct object **nodes; /* by id; NULL while absent */
    index_vec placed, waiting;   /* pods, in the order in which they came to be so */
};

/* Before the first step. */
struct node_diagram node_diagram_make(const struct frames *frames);
void node_diagram_advance(struct node_diagram *diagram, const struct frames *frames, frame next);
void node_diagram_release(struct node_diagram *diagram);

#endif
