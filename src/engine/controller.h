/* controller.h - what the engine and a controller know of each other
 *
 * A controller is anything that watches the cluster and acts on it: an autoscaler, a descheduler, an
 * admission system.  A scheduler is a controller that also places pods (scheduler.h).  Put `struct
 * controller` first in the controller's own state, and give it to engine_add_controller.  actions.h lists
 * what it may do. */
#ifndef ENGINE_CONTROLLER_H
#define ENGINE_CONTROLLER_H

#include "model/cluster.h"
#include "run/run.h"

struct engine;

struct controller {
    const struct controller_ops *ops;
    /* When it next wants `wake`; NEVER if only a change can give it something to do.  It is woken after
     * everything else that happens at that instant.  Waking alone does not keep a run going: see `has_work`.
     */
    usec wake_at;
};

/* A pod that is about to be created. */
struct pod_request {
    const struct shape *shape;
    uint32_t workload; /* its owner in the demand, or NONE */
};

/* Every function is optional, except that a controller which sets wake_at needs `wake`. */
struct controller_ops {
    /* The cluster has changed.  Only take note here; act in `wake` or in a timer. */
    void (*observe)(struct controller *self, const struct change *change);

    /* It must move wake_at on. */
    void (*wake)(struct controller *self);

    /* Whether being woken would ever change anything, if nothing else happened.  Without it, the answer is
     * no. */
    bool (*has_work)(struct controller *self);

    /* False refuses a pod's creation, as an admission plugin would.  The request is made again after
     * engine_retry_creations, or when its workload is next synced.  A true answer does not promise a pod,
     * since another controller may refuse.  Pods that are already on a node are not asked about. */
    bool (*admit_pod)(struct controller *self, const struct pod_request *request);

    /* Asked before a gang's first pod exists.  False holds the gang until engine_admit (gangs.h). */
    bool (*admit_gang)(struct controller *self, uint32_t gang);

    /* The gang has no pod left and will make none.  If it gets another after all, admit_gang is asked again.
     */
    void (*forget_gang)(struct controller *self, uint32_t gang);

    /* True leaves a step of the demand out, because this controller decides such things itself. */
    bool (*overrules)(struct controller *self, const struct step *step);

    /* The run has ended, and every controller still exists: add the last notes and results. */
    void (*finish)(struct controller *self);

    /* Free it.  Without this, the engine calls free. */
    void (*destroy)(struct controller *self);
};

usec engine_now(const struct engine *engine);

/* The run so far, for its settings and seed, its notes, and the causes of waits. */
struct run *engine_run(struct engine *engine);

/* The true cluster.  A controller may read it and make trials in it, but must not change it. */
struct cluster *engine_truth(struct engine *engine);

/* Call `ring` once, at `when`.  Unlike wake_at, a timer keeps the run going until it has rung or is
 * cancelled. `subject` is the caller's own.  The result names the timer, and is 0 for a time of NEVER. */
typedef int64_t timer_handle;
typedef void timer_callback(struct controller *self, uint32_t subject);
timer_handle engine_set_timer(struct engine *engine, usec when, timer_callback *callback,
                              struct controller *self, uint32_t subject);

/* Zero the handle.  Nothing else happens if it is 0, or if its timer has rung. */
void engine_cancel_timer(struct engine *engine, timer_handle *timer);

#endif
