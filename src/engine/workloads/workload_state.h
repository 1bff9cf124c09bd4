/* workload_state.h - a workload's state in its controller, for the files that implement each kind
 *
 * A controller syncs a workload by making lists of pods to create and to delete.  The requests are then sent
 * under the controller's rate limit.  The workload is not synced again until they are all done. */
#ifndef ENGINE_WORKLOADS_WORKLOAD_STATE_H
#define ENGINE_WORKLOADS_WORKLOAD_STATE_H

#include "engine/refused_creators.h"

/* The pod counts of one revision.  For a Deployment, a revision is a ReplicaSet. */
struct revision_status {
    int32_t desired;
    int32_t present, active, available, succeeded;
    size_t tasks_taken;
};

struct workload_state {
    struct engine *engine;
    uint32_t id;
    uint32_t serial; /* see first_of_name */
    const struct workload *workload;
    /* NULL until the controller takes the workload over, and after the workload's deletion. */
    const struct workload_spec *spec;
    int32_t replicas;
    uint32_t revision;
    struct revision_status *revisions; /* by revision */
    index_vec pods;                    /* pods that have not ended, in no particular order */

    VEC(struct pod_order) unfinished; /* the work of evicted or refused pods, for later pods to take over */
    struct map placed_tasks;          /* tasks by node or ordinal: see next_task_in_place */
    /* The first workload of this kind and name.  Its `serial` numbers the pods of all such workloads, so that
     * pod names are unique. */
    struct workload_state *first_of_name;

    VEC(struct pod_order) creations;
    index_vec deletions;
    size_t created, batch_size;
    event_handle sync;
    usec sync_at;
    int32_t other_requests;
    int32_t missing; /* the pods that the current sync has yet to create, even beyond MOST_CREATIONS */
    int32_t evicted; /* for controllers_scale_of: evicted pods that have not been replaced yet */
    bool queued, busy, stale;
    bool has_more; /* the sync wanted more pods than one sync may create */
    bool resyncs;  /* the current sync updates the workload's status, which sets off another */
    bool is_backing_off;

    bool deleted;
    bool frozen;         /* creates no more pods, so that the run can end */
    bool refused;        /* admission has refused a pod in the current sync, or else in the last one */
    bool status_changed; /* its pods have changed since its last sync began */
    bool finished;       /* a batch workload that has succeeded or failed, and creates no more pods */

    size_t most_pods; /* the most pods that it has had at once */
    int64_t late_restarts;
    /* The pods that it has lost since `turnover_since`: see refuse_endless_turnover. */
    size_t turnover;
    usec turnover_since;

    void *own_state; /* `state_size` bytes for the controller of its kind, initially zeroed */
};

/* The controller of one kind of workload.  workloads.def lists them. */
struct workload_ops {
    size_t state_size;
    void (*sync)(struct workload_state *owner);
    void (*observe)(struct workload_state *owner, uint32_t pod, enum pod_transition transition);

    /* The rest are optional. */

    /* Called when the workload's spec has changed, or its gang has been admitted or suspended. */
    void (*reconfigure)(struct workload_state *owner);
    /* Called when the workload has been deleted. */
    void (*forget)(struct workload_state *owner);
    /* Called for an event that this controller planned. */
    void (*handle)(struct workload_state *owner, struct event event);
    /* The most replicas that engine_scale may set. */
    int32_t (*most_replicas)(const struct workload_state *owner);
    /* How it retries refused creations.  If zeroed, it does so as client-go's default work queue does. */
    struct retry_rules retries;

    /* Whether to sync when a node is added or removed, or its labels or taints change. */
    bool follows_nodes;

    /* Another controller whose workers and rate limit this one shares, or NULL. */
    const struct workload_ops *works_through;

    /* The rate limit of a controller outside kube-controller-manager.  Setting controllers.qps overrides
     * it. */
    double qps, burst;
};

#define WORKLOAD(kind, ops) extern const struct workload_ops ops;
#include "engine/workloads/workloads.def"
#undef WORKLOAD

/* Ask for a sync at `when`, unless an earlier one is already planned. */
void workload_sync_at(struct workload_state *owner, usec when);

/* An `observe` function that syncs at once on every transition except a pod's creation. */
void workload_sync_now(struct workload_state *owner, uint32_t pod, enum pod_transition transition);

/* Keep a pod's task and progress for its replacement. */
void workload_keep_work(struct workload_state *owner, uint32_t pod);

/* Add pods to the current sync's creations.  Those beyond MOST_CREATIONS wait for the next sync.  Here and
 * below, a count of 0 or less does nothing. */
void workload_order_creation(struct workload_state *owner, uint32_t revision, uint32_t place);
void workload_order_creations(struct workload_state *owner, uint32_t revision, int32_t count);

/* Add `count` active pods to the current sync's deletions, chosen in upstream's order.  They are of that
 * revision, or of any revision if it is NONE. */
void workload_order_scale_down(struct workload_state *owner, uint32_t revision, int32_t count);

int32_t workload_active_pods(const struct workload_state *owner);

/* Call this when a pod stops being active.  It may freeze the workload, or fail the run. */
void workload_limit_turnover(struct workload_state *owner, uint32_t pod);

/* Create the pod.  Return false if admission refuses it; its work is then kept for a later sync. */
bool workload_create_pod(struct workload_state *owner, const struct pod_order *order);

/* One sync creates at most this many pods. */
enum { MOST_CREATIONS = 500 };

const struct workload_state *controllers_workload(const struct engine *engine, uint32_t workload);

#endif
