/* frames.h - a small run as a list of frames, and the state of the cluster after each frame
 *
 * A frame is one decision, or several events of one kind that happen together.  A pod's wait makes a frame
 * when its cause first applies, not at each later scheduling attempt. */
#ifndef ANALYSIS_LESSON_FRAMES_H
#define ANALYSIS_LESSON_FRAMES_H

#include "base/text.h"
#include "run/run.h"

/* Times are shown to this precision, and shorter waits are left out. */
#define FRAME_RESOLUTION (10 * MILLISECOND)

/* Events at the same instant are shown in this order. */
enum frame_event_kind {
    FRAME_NODE_JOINS,
    FRAME_NODE_CHANGES,
    FRAME_NODE_LEAVES,
    FRAME_POD_EVICTED,
    FRAME_EVICTION_REFUSED,
    FRAME_POD_ENDED,
    FRAME_POD_ALREADY_RUNNING, /* the pod was already running when the trace began */
    FRAME_POD_ARRIVES,
    FRAME_POD_BOUND,
    FRAME_POD_WAITS,
    FRAME_JOB_WAITS,
};

/* One event of a node, a pod or a gang. */
struct frame_event {
    usec time;
    enum frame_event_kind kind;
    uint32_t subject; /* the id of the node, pod or gang */
    bool last;        /* shown last, because it ends a pod that arrived or was bound at the same instant */
    bool partly;      /* some of the gang's pods have been placed */
    const struct object *node;
    struct reason reason;
    const struct run_gang_wait *gang_wait; /* holds the batch scheduler's message; NULL for other events */
    const struct run_refusal *refusal;     /* NULL for other events */
};

typedef SPAN(struct frame_event) frame; /* the events of one frame */

struct frames {
    const struct run *run;
    VEC(struct frame_event) events;
    VEC(frame) list;
    VEC(struct text) pod_names; /* generated suffixes are replaced by numbers, as in web#2 */
    index_vec pod_groups;       /* by pod: a small number that the pods of one gang or owner share */
    index_vec pods_by_group;    /* the pods, sorted by that number */
    index_vec nodes;            /* every node that ever exists, sorted by name */
    uint32_t resource; /* the resource that is drawn: the one most requested relative to its capacity */
    int64_t largest;   /* the largest allocatable amount of that resource on any node */
};

/* The run must outlive the frames. */
struct frames frames_of(const struct run *run);
void frames_release(struct frames *frames);

static inline const char *frames_pod_name(const struct frames *frames, uint32_t pod)
{
    return text_string(vec_address(frames->pod_names, pod));
}

/* The pod's request for the resource that is drawn. */
int64_t frames_need(const struct frames *frames, uint32_t pod);

struct node_diagram {
    const struct object **nodes; /* by id; NULL while absent */
    index_vec placed, waiting;   /* pods, in the order in which they were placed or began to wait */
};

/* The cluster before any pod has come. */
struct node_diagram opening_node_diagram(const struct frames *frames);

/* The state before the first frame. */
struct node_diagram node_diagram_make(const struct frames *frames);
void node_diagram_advance(struct node_diagram *diagram, const struct frames *frames, frame next);
void node_diagram_release(struct node_diagram *diagram);

#endif
