/* history.h - what really happened: the versions of every object, and the lifecycle of every pod
 *
 * History mixes demand and outcomes, as they were recorded.  Only the `recorded` policy, calibration and
 * verification read it.  A replay gets the demand, which is built from the history.  Times count from the
 * trace's start.  The time of an event that did not happen is NEVER. */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include "model/catalog.h"
#include "model/write.h"

/* How a pod ended, or its state at the end of the run. */
enum __attribute__((packed)) outcome {
    OUTCOME_PENDING,
    OUTCOME_RUNNING,
    OUTCOME_SUCCEEDED,
    OUTCOME_FAILED,
    OUTCOME_DELETED,
    OUTCOME_EVICTED,
    OUTCOMES
};

/* Why a pod was removed. */
enum __attribute__((packed)) removal {
    REMOVAL_NONE,
    REMOVAL_USER,
    REMOVAL_CONTROLLER,
    REMOVAL_PREEMPTION,
    REMOVAL_RECLAIM,   /* to give resources back to another queue */
    REMOVAL_NOT_READY, /* its gang did not assemble in time */
    REMOVAL_DRAIN,
    REMOVAL_NODE_LOST,
    REMOVAL_EVICTION,
    REMOVAL_DEACTIVATED, /* its job ran past its time limit, or its queue was drained */
    REMOVALS
};

struct version {
    usec time, received;
    const struct object *object;
    /* The latest write of the whole object, which has a workload's template and owner. */
    const struct write *write;
    int32_t replicas; /* a workload's replicas, including changes through /scale */
    bool gone, orphans;
    bool found; /* this is the object's first version in the input, but the object is older */
};

struct drain {
    usec time;
    uint32_t node;
};

/* From `time` on, the pod had this controller.kubernetes.io/pod-deletion-cost. */
struct deletion_cost {
    usec time;
    int32_t cost;
    const struct deletion_cost *earlier; /* or NULL */
};

struct recorded_pod {
    sym namespace, name;
    const struct write *first; /* the first write of the whole pod; NULL if the input never shows its spec */
    const struct shape *shape; /* the shape in `first` */
    const struct shape *ungated; /* the pod's first shape without scheduling gates, or NULL */
    enum source source;
    usec created, bound, started, deleted, ended;
    usec deletion_asked; /* when deletion was requested; `deleted` is when the request was answered */
    usec ready; /* when it first became Ready; the same as `started` if the input shows no readiness */
    bool shows_readiness;
    /* Whether the input shows how long the pod took to start, and to become ready. */
    bool start_is_timed, ready_is_timed;
    bool keeps_failing; /* it has restarted, or the kubelet has reported that it cannot run */
    const struct deletion_cost *deletion_cost; /* the latest, or NULL */
    const struct pod_devices *devices;         /* those that its ResourceClaims show, or NULL */
    uint32_t node;
    bool already_on_node; /* the pod was already on a node: the input does not show its binding */
    enum outcome outcome;
    enum removal removal;
    sym remover;       /* the client that removed the pod */
    sym reason;        /* the kubelet's reason for a slow start */
    uint32_t workload; /* an index into the demand's workloads, or NONE */
    uint32_t task;     /* an index into the demand's tasks, or NONE */
    uint32_t replaces; /* the evicted pod that this pod replaces, or NONE */
};

enum pod_event_type {
    POD_CREATED,
    POD_UPDATED,
    POD_REFUSED,
    POD_BOUND,
    POD_STARTED,
    POD_READINESS, /* the pod had been ready, and the write changes its Ready condition */
    POD_MARKED,
    POD_DELETED,
    POD_ENDED
};

struct pod_event {
    usec time, received;
    uint32_t pod;
    enum pod_event_type type;
    const struct write *write;
    const struct shape *shape; /* POD_UPDATED: the new shape */
};

/* A pod that had succeeded before the trace's start.  It shows how long its owner's other pods may run. */
struct earlier_pod {
    const struct write *write;
    usec run_time;
};

struct history {
    VEC(struct version) versions;  /* each object's versions are in order of time */
    VEC(struct recorded_pod) pods; /* in order of creation */
    VEC(struct pod_event) events;  /* in the order received */
    VEC(struct drain) drains;
    VEC(struct earlier_pod) earlier_pods;
    size_t bindings, eviction_calls;
};

static inline bool removal_is_eviction(enum removal removal)
{
    return removal != REMOVAL_NONE && removal != REMOVAL_USER && removal != REMOVAL_CONTROLLER;
}

/* The names that the results use. */
const char *outcome_name(enum outcome outcome);
const char *removal_name(enum removal removal);

/* The cost that annotations state, as JSON in the form that a trace keeps.  It is 0 if they state none. */
int32_t deletion_cost_in(const char *annotations);

void history_release(struct history *history);

#endif
