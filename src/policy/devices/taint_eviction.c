#include "policy/devices/taint_eviction.h"

#include "engine/actions.h"
#include "engine/engine.h"
#include "model/devices/gates.h"
#include "model/devices/omissions.h"

struct evictor {
    struct controller base;
    struct engine *engine;
    VEC(timer_handle) timers; /* by pod */
    index_vec newly_bound;
    bool has_seen_taints, taints_changed;
};

static void observe(struct controller *self, const struct change *change)
{
    struct evictor *evictor = (struct evictor *)self;
    if (change->type == CHANGE_POD_GONE && change->id < evictor->timers.len)
        engine_cancel_timer(evictor->engine, vec_address(evictor->timers, change->id));
    bool may_taint = change_is_object(change) && (change->object->kind == KIND_RESOURCE_SLICE ||
                                                  change->object->kind == KIND_DEVICE_TAINT_RULE);
    evictor->has_seen_taints |=
        may_taint && (device_object_gates(change->object) & BIT(FEATURE_DEVICE_TAINTS));
    if (!evictor->has_seen_taints || (!may_taint && change->type != CHANGE_DEVICES))
        return;
    if (may_taint)
        evictor->taints_changed = true;
    else
        vec_push(evictor->newly_bound, change->id);
    self->wake_at = engine_now(evictor->engine);
}

static void evict(struct controller *self, uint32_t pod)
{
    engine_evict(((struct evictor *)self)->engine, pod,
                 &(struct eviction){ .cause = "device-taint", .deletes = true });
}

/* As with a node's taints, a pod's time runs on while its devices have any taint that limits it. */
static usec plan_eviction(struct evictor *evictor, uint32_t pod)
{
    usec time = pod_device_toleration_time(engine_truth(evictor->engine), pod);
    vec_extend(evictor->timers, (size_t)pod + 1);
    timer_handle *timer = vec_address(evictor->timers, pod);
    if (time == NEVER || time == 0)
        engine_cancel_timer(evictor->engine, timer);
    if (time != NEVER && !*timer)
        *timer =
            engine_set_timer(evictor->engine, engine_now(evictor->engine) + time, evict, &evictor->base, pod);
    return time;
}

static void wake(struct controller *self)
{
    struct evictor *evictor = (struct evictor *)self;
    const struct cluster *cluster = engine_truth(evictor->engine);
    struct run *run = engine_run(evictor->engine);
    for (uint32_t node = 0; evictor->taints_changed && node < cluster->node_slots; node++)
        EACH (pod, cluster->pods_on_node[node])
            plan_eviction(evictor, *pod);
    EACH (pod, evictor->newly_bound) {
        struct full_name room;
        usec time = plan_eviction(evictor, *pod);
        if (time != NEVER && time > 0)
            note_device_omission(&run->notes, run_pod_name(run, &run->pods.at[*pod], &room),
                                 "pods have a device that was tainted NoExecute before, and podsim counts "
                                 "their tolerationSeconds from their binding, where Kubernetes counts from "
                                 "the taint; check those pods yourself");
    }
    evictor->newly_bound.len = 0;
    evictor->taints_changed = false;
    self->wake_at = NEVER;
}

static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void destroy(struct controller *self)
{
    struct evictor *evictor = (struct evictor *)self;
    vec_release(evictor->timers);
    vec_release(evictor->newly_bound);
    free(evictor);
}

void add_device_taint_eviction(struct engine *engine)
{
    static const struct controller_ops ops = {
        .observe = observe, .wake = wake, .has_work = has_work, .destroy = destroy
    };
    struct evictor *evictor = NEW(struct evictor, 1);
    *evictor = (struct evictor){ .base = { &ops, NEVER }, .engine = engine };
    engine_add_controller(engine, &evictor->base);
}
