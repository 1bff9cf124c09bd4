/* owner.h - one workload under its controller, for the files that implement each kind
 *
 * A controller looks at an owner in a sync, which gives orders to create and delete pods.  The orders are
 * then carried out at the pace of the controller's client, and the owner is not looked at again until they
 * are done. */
#ifndef ENGINE_WORKLOADS_OWNER_H
#define ENGINE_WORKLOADS_OWNER_H

#include "engine/workloads/controllers.h"

/* The pods of one revision; for a Deployment, a ReplicaSet. */
struct set {
    int32_t desired;
    int32_t present, active, available, succeeded;
    size_t tasks_taken;
};

struct job_state {
    int32_t succeeded, failed;
    int32_t promised;        /* pods that will come at their recorded instants */
    int32_t failures_in_row; /* since the last success */
    int32_t unfinalized;     /* ended pods whose finalizer is still to be removed */
    usec last_failure;
    ticket deadline;
    bool finished;
    bool restarting; /* a roster: all its pods go before any is made again */
};

struct owner {
    struct engine *engine;
    uint32_t id;
    const struct workload *workload;
    const struct workload_spec *spec; /* NULL until its controller takes over, and after its deletion */
    int32_t replicas;
    uint32_t revision;
    struct set *sets; /* by revision */
    index_vec pods;   /* those that have not ended, in no set order */

    VEC(struct birth) unfinished; /* what evicted pods were doing, for their replacements to take up */
    struct map placed_tasks;      /* (place, how many came before) to task */
    struct owner *eldest;         /* of its name: it numbers the pods of all, so that no two get one name */
    uint32_t serial;

    VEC(struct birth) creations;
    index_vec deletions;
    size_t created, batch_size;
    int32_t other_requests;
    ticket sync;
    usec sync_at;
    bool queued, busy, stale;

    bool deleted;
    size_t most_pods; /* at one time */
    int64_t late_restarts;
    bool frozen; /* it makes no more pods, so that the run can end */

    int32_t scaled_for;        /* Deployment: the replicas that its sets were last sized for; -1 at first */
    uint32_t settled_revision; /* StatefulSet: the last that every pod had */
    struct job_state job;
};

/* What each kind does; `reconfigure` may be NULL. */
struct controller_ops {
    void (*sync)(struct owner *owner);
    void (*observe)(struct owner *owner, uint32_t pod, enum pod_news news);
    void (*reconfigure)(struct owner *owner);
};

extern const struct controller_ops deployment_ops, replica_set_ops, stateful_set_ops, daemon_set_ops, job_ops,
    roster_ops;

/* Ask for a sync at `when`, unless an earlier one is already planned. */
void owner_sync_at(struct owner *owner, usec when);

/* Sync at once: the `observe` of a controller that reacts to everything. */
void owner_sync_now(struct owner *owner, uint32_t pod, enum pod_news news);

/* Keep what a pod was doing for its replacement. */
void owner_keep_work(struct owner *owner, uint32_t pod);

/* Orders beyond one sync's limit wait for the next.  A count of 0 or less orders nothing, here and below. */
void owner_order_creation(struct owner *owner, uint32_t revision, uint32_t place);
void owner_order_creations(struct owner *owner, uint32_t revision, int32_t count);

/* Order the deletion of the `count` least settled active pods of a revision, or of any if it is NONE. */
void owner_order_scale_down(struct owner *owner, uint32_t revision, int32_t count);

int32_t owner_active_pods(const struct owner *owner);

void job_handle(struct owner *owner, struct event event);

/* One sync creates at most this many pods. */
enum { MOST_CREATIONS = 500 };

const struct owner *controllers_owner(const struct engine *engine, uint32_t workload);

#endif
