/* history.h - what really happened: every object's versions and every pod's life
 *
 * History holds demand and outcomes mixed, as they were recorded.  Only `recorded`, calibration and
 * verification read it; a replay is fed the demand that is distilled from it.
 * Times count from the trace's start, and are NEVER for what did not happen. */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include "model/catalog.h"
#include "model/write.h"

/* How a pod's life ends, or stands at the end. */
enum outcome {
    OUTCOME_PENDING,
    OUTCOME_RUNNING,
    OUTCOME_SUCCEEDED,
    OUTCOME_FAILED,
    OUTCOME_DELETED,
    OUTCOME_EVICTED,
    OUTCOMES
};

/* Who took a pod away. */
enum removal {
    REMOVAL_NONE,
    REMOVAL_USER,
    REMOVAL_CONTROLLER,
    REMOVAL_PREEMPTION,
    REMOVAL_RECLAIM,   /* for the sake of another queue */
    REMOVAL_NOT_READY, /* its gang did not assemble in time */
    REMOVAL_DRAIN,
    REMOVAL_NODE_LOST,
    REMOVAL_EVICTION,
    REMOVALS
};

struct version {
    usec time, received;
    const struct object *object;
    const struct write *write; /* the last whole one: it holds a workload's template and owner */
    int32_t replicas;          /* of a workload, scaling included */
    bool gone, orphans;
    bool found; /* the object existed before this, its first version */
};

struct drain {
    usec time;
    uint32_t node;
};

struct recorded_pod {
    sym namespace, name;
    const struct write *first;   /* its first whole write; NULL if the input never shows its spec */
    const struct shape *shape;   /* from that write */
    const struct shape *ungated; /* its first without gates, or NULL */
    enum source source;
    usec created, bound, started, deleted, ended;
    usec deletion_asked; /* before `deleted`, which is when the request was answered */
    uint32_t node;
    bool in_place; /* no scheduler is seen to place it */
    enum outcome outcome;
    enum removal removal;
    sym remover;       /* the client */
    sym reason;        /* the kubelet's, for a slow start */
    uint32_t workload; /* in the demand, or NONE */
    uint32_t task;     /* likewise */
    uint32_t replaces; /* the evicted pod whose work it took up, or NONE */
};

enum pod_event_type {
    POD_CREATED,
    POD_UPDATED,
    POD_REFUSED,
    POD_BOUND,
    POD_STARTED,
    POD_MARKED,
    POD_DELETED,
    POD_ENDED
};

struct pod_event {
    usec time, received;
    uint32_t pod;
    enum pod_event_type type;
    const struct write *write;
    const struct shape *shape; /* of POD_UPDATED */
};

struct history {
    VEC(struct version) versions;  /* each object's in order */
    VEC(struct recorded_pod) pods; /* in order of creation */
    VEC(struct pod_event) events;  /* in the order received */
    VEC(struct drain) drains;
    size_t bindings, eviction_calls;
};

static inline bool removal_is_eviction(enum removal removal)
{
    return removal != REMOVAL_NONE && removal != REMOVAL_USER && removal != REMOVAL_CONTROLLER;
}

/* The names that the results use. */
const char *outcome_name(enum outcome outcome);
const char *removal_name(enum removal removal);

void history_release(struct history *history);

#endif
