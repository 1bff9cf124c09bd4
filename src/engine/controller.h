/* controller.h - the interface between the engine and a controller
 *
 * A controller is anything that watches the cluster and acts on it, such as an autoscaler, a descheduler or
 * an admission system.  A scheduler is a controller that also places pods (scheduler.h).  Make `struct
 * controller` the first member of the controller's own state, and pass it to engine_add_controller.
 * actions.h lists what a controller may do. */
#ifndef ENGINE_CONTROLLER_H
#define ENGINE_CONTROLLER_H

#include "model/cluster.h"
#include "run/run.h"

struct engine;

struct controller {
    const struct controller_ops *ops;
    /* When to call `wake` next; NEVER if only a change to the cluster can give the controller work.  `wake`
     * is called after everything else that happens at that instant.  A planned wake-up does not keep a run
     * going: see `has_work`. */
    usec wake_at;
};

/* A pod that is about to be created. */
struct pod_request {
    const struct shape *shape;
    uint32_t workload; /* the pod's owner in the demand, or NONE */
};

/* Every function is optional, except that a controller which sets wake_at needs `wake`. */
struct controller_ops {
    /* Called for each change to the cluster.  Do not act here: act in `wake` or in a timer. */
    void (*observe)(struct controller *self, const struct change *change);

    /* Called when a started pod becomes ready or stops being so, other than at its start or its deletion. */
    void (*observe_readiness)(struct controller *self, uint32_t pod);

    /* Called at wake_at.  It must set wake_at to the next time, or to NEVER. */
    void (*wake)(struct controller *self);

    /* Whether a later `wake` could change anything, if nothing else happened.  The run goes on while this is
     * true.  The default is false. */
    bool (*has_work)(struct controller *self);

    /* Return the shape that a pod gets before its scheduler sees it, as a mutating admission plugin would. */
    const struct shape *(*mutate_pod)(struct controller *self, const struct shape *shape);

    /* The same for an object that the demand puts in the cluster, as the API server would store it. */
    const struct object *(*mutate_object)(struct controller *self, const struct object *object);

    /* Return false if the cloud could not start this node now: see engine_can_add_node. */
    bool (*allows_node)(struct controller *self, const struct object *node);

    /* Return false to refuse a pod's creation, as an admission plugin would.  The request is repeated after
     * engine_retry_creations, or when the pod's workload is next synced, but not after a back-off.  Returning
     * true does not guarantee a pod, because another controller may refuse it.  Not called for pods that are
     * already on a node. */
    bool (*admit_pod)(struct controller *self, const struct pod_request *request);

    /* Called before a gang's first pod exists.  Return false to hold the gang until engine_admit
     * (gangs.h). */
    bool (*admit_gang)(struct controller *self, uint32_t gang);

    /* Called for each new pod of an admitted gang that is not on a node.  Return true to hide the pod from
     * every scheduler until engine_ungate (gangs.h).  Do not act here. */
    bool (*gates_pod)(struct controller *self, uint32_t pod);
    /* Called when a gated pod is removed.  `observe` is told nothing of such a pod. */
    void (*forget_gated_pod)(struct controller *self, uint32_t pod);
    /* Called when a gang has no pods left and none are expected.  If the gang does get another pod,
     * admit_gang is called again. */
    void (*forget_gang)(struct controller *self, uint32_t gang);

    /* Return true to skip a step of the demand, because this controller makes such decisions itself. */
    bool (*overrules)(struct controller *self, const struct step *step);

    /* Called when the run has ended, while every controller still exists.  Add the last notes and results
     * here. */
    void (*finish)(struct controller *self);

    /* Free the controller.  The default is `free`. */
    void (*destroy)(struct controller *self);
};

usec engine_now(const struct engine *engine);

/* The run so far.  It holds the settings, the seed, the notes and the causes of waits. */
struct run *engine_run(struct engine *engine);

/* The true state of the cluster, as opposed to a scheduler's view.  A controller may read it and make trials
 * in it, but must not change it. */
struct cluster *engine_truth(struct engine *engine);

/* Call `callback` once, at `when`, and pass it `subject`.  Unlike wake_at, a timer keeps the run going until
 * it fires or is cancelled.  Return a handle for cancelling the timer, or 0 if `when` is NEVER. */
typedef int64_t timer_handle;
typedef void timer_callback(struct controller *self, uint32_t subject);
timer_handle engine_set_timer(struct engine *engine, usec when, timer_callback *callback,
                              struct controller *self, uint32_t subject);

/* Cancel a timer and zero its handle.  The handle may be 0, or that of a timer that has already fired. */
void engine_cancel_timer(struct engine *engine, timer_handle *timer);

#endif
