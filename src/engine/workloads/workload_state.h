/* workload_state.h - one workload under its controller, for the files that implement each kind
 *
 * A controller looks at an owner in a sync, which gives orders to create and delete pods.  The orders are
 * then carried out at the pace of the controller's client, and the owner is not looked at again until they
 * are done. */
#ifndef ENGINE_WORKLOADS_WORKLOAD_STATE_H
#define ENGINE_WORKLOADS_WORKLOAD_STATE_H

#include "engine/state_internal.h"

/* The pods of one revision; for a Deployment, a ReplicaSet. */
struct revision_status {
    int32_t desired;
    int32_t present, active, available, succeeded;
    size_t tasks_taken;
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

    bool refused;  /* admission refused one of its pods since the last retry */
    bool finished; /* a batch workload that has succeeded or failed, and makes no more pods */

    void *own_state; /* `state_size` bytes for its kind's controller, zeroed at first */
};

/* The controller of one kind of workload.  workloads.def lists them. */
struct workload_ops {
    size_t state_size;
    void (*sync)(struct workload_state *owner);
    void (*observe)(struct workload_state *owner, uint32_t pod, enum pod_transition transition);

    /* The rest are optional. */
    void (*reconfigure)(struct workload_state *owner); /* its spec has changed, or its gang's admission */
    void (*forget)(struct workload_state *owner);      /* it has been deleted */
    void (*handle)(struct workload_state *owner, struct event event); /* one that it planned itself */
    int32_t (*most_replicas)(const struct workload_state *owner);     /* for engine_scale */
    bool follows_nodes; /* it is synced when a node comes, goes, or changes its labels or taints */

    /* The controller whose workers and request limit it uses, if that is not its own. */
    const struct workload_ops *works_through;

    /* For a program other than kube-controller-manager: its request limit, unless a setting states one. */
    double qps, burst;
};

#define WORKLOAD(kind, ops) extern const struct workload_ops ops;
#include "engine/workloads/workloads.def"
#undef WORKLOAD

/* Ask for a sync at `when`, unless an earlier one is already planned. */
void workload_sync_at(struct workload_state *owner, usec when);

/* Sync at once: the `observe` of a controller that reacts to everything. */
void workload_sync_now(struct workload_state *owner, uint32_t pod, enum pod_transition transition);

/* Keep what a pod was doing for its replacement. */
void workload_keep_work(struct workload_state *owner, uint32_t pod);

/* Orders beyond one sync's limit wait for the next.  A count of 0 or less orders nothing, here and below. */
void workload_order_creation(struct workload_state *owner, uint32_t revision, uint32_t place);
void workload_order_creations(struct workload_state *owner, uint32_t revision, int32_t count);

/* Order the deletion of the `count` least settled active pods of a revision, or of any if it is NONE. */
void workload_order_scale_down(struct workload_state *owner, uint32_t revision, int32_t count);

int32_t workload_active_pods(const struct workload_state *owner);

/* Create the pod.  False if admission refuses it; its work is then kept for a later sync. */
bool workload_create_pod(struct workload_state *owner, const struct pod_order *order);

/* One sync creates at most this many pods. */
enum { MOST_CREATIONS = 500 };

const struct workload_state *controllers_workload(const struct engine *engine, uint32_t workload);

#endif
