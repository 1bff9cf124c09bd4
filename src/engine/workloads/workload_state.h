/* workload_state.h - one workload under its controller, for the files that implement each kind
 *
 * A controller looks at an owner in a sync, which gives orders to create and delete pods.  The orders are
 * then carried out at the pace of the controller's client, and the owner is not looked at again until they
 * are done. */
#ifndef ENGINE_WORKLOADS_WORKLOAD_STATE_H
#define ENGINE_WORKLOADS_WORKLOAD_STATE_H

#include "engine/workloads/controllers.h"

/* The pods of one revision; for a Deployment, a ReplicaSet. */
struct revision_status {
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
    event_handle deadline;
    bool finished;
    bool restarting; /* a roster: all its pods go before any is made again */
};

struct workload_state {
    struct engine *engine;
    uint32_t id;
    const struct workload *workload;
    const struct workload_spec *spec; /* NULL until its controller takes over, and after its deletion */
    int32_t replicas;
    uint32_t revision;
    struct revision_status *revisions; /* by revision */
    index_vec pods;                    /* those that have not ended, in no set order */

    VEC(struct pod_order) unfinished; /* what evicted pods were doing, for their replacements to take up */
    struct map placed_tasks;          /* (place, how many came before) to task */
    struct workload_state *eldest; /* of its name: it numbers the pods of all, so that no two get one name */
    uint32_t serial;

    VEC(struct pod_order) creations;
    index_vec deletions;
    size_t created, batch_size;
    int32_t other_requests;
    event_handle sync;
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
    void (*sync)(struct workload_state *controlled);
    void (*observe)(struct workload_state *controlled, uint32_t pod, enum pod_news news);
    void (*reconfigure)(struct workload_state *controlled);
};

extern const struct controller_ops deployment_ops, replica_set_ops, stateful_set_ops, daemon_set_ops, job_ops,
    volcano_job_ops;

/* Ask for a sync at `when`, unless an earlier one is already planned. */
void workload_sync_at(struct workload_state *controlled, usec when);

/* Sync at once: the `observe` of a controller that reacts to everything. */
void workload_sync_now(struct workload_state *controlled, uint32_t pod, enum pod_news news);

/* Keep what a pod was doing for its replacement. */
void workload_keep_work(struct workload_state *controlled, uint32_t pod);

/* Orders beyond one sync's limit wait for the next.  A count of 0 or less orders nothing, here and below. */
void workload_order_creation(struct workload_state *controlled, uint32_t revision, uint32_t place);
void workload_order_creations(struct workload_state *controlled, uint32_t revision, int32_t count);

/* Order the deletion of the `count` least settled active pods of a revision, or of any if it is NONE. */
void workload_order_scale_down(struct workload_state *controlled, uint32_t revision, int32_t count);

int32_t workload_active_pods(const struct workload_state *controlled);

void job_handle(struct workload_state *controlled, struct event event);

/* One sync creates at most this many pods. */
enum { MOST_CREATIONS = 500 };

const struct workload_state *controllers_workload(const struct engine *engine, uint32_t workload);

#endif
