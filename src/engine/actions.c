/* actions.c - what a controller may ask about a pod or a workload
 *
 * Evictions are in pdbs.c, and cordons and drains are in nodes.c. */
#include "engine/actions.h"

#include "base/hash.h"
#include "engine/refused_creators.h"
#include "engine/workloads/controllers.h"
#include "engine/workloads/workload_state.h"

const struct task *engine_pod_task(const struct engine *engine, uint32_t pod)
{
    uint32_t task = pod_origin(engine, pod)->task;
    return task == NONE ? NULL : &engine->trace->demand.tasks.at[task];
}

/* Call this only for a pod without a task.  Such a pod always has a workload. */
static const struct revision *revision_of(const struct engine *engine, uint32_t pod)
{
    const struct workload *workload = &engine->trace->demand.workloads.at[pod_row(engine, pod)->workload];
    return &workload->revisions.at[pod_origin(engine, pod)->revision];
}

bool engine_pod_is_ready(const struct engine *engine, uint32_t pod)
{
    return pod_state(engine, pod)->ready;
}

bool engine_can_add_node(const struct engine *engine, const struct object *node)
{
    EACH (informer, engine->informers)
        if (informer->controller->ops->allows_node &&
            !informer->controller->ops->allows_node(informer->controller, node))
            return false;
    return true;
}

bool engine_has_outages(const struct engine *engine)
{
    EACH (informer, engine->informers)
        if (informer->controller->ops->allows_node)
            return true;
    return false;
}

bool engine_stays_on_node(const struct engine *engine, uint32_t pod)
{
    const struct task *task = engine_pod_task(engine, pod);
    return pod_row(engine, pod)->extras->only_node != NONE || (task && task->is_static);
}

uint64_t engine_pod_controller(const struct engine *engine, uint32_t pod)
{
    uint32_t workload = pod_row(engine, pod)->workload;
    if (workload == NONE)
        return NO_CONTROLLER;
    bool has_sets = engine->trace->demand.workloads.at[workload].kind == KIND_DEPLOYMENT;
    return key_pair(workload, has_sets ? pod_origin(engine, pod)->revision : 0);
}

sym engine_pod_annotations(const struct engine *engine, uint32_t pod)
{
    const struct task *task = engine_pod_task(engine, pod);
    return task ? task->annotations : revision_of(engine, pod)->annotations;
}

usec engine_pod_work(const struct engine *engine, uint32_t pod)
{
    const struct task *task = engine_pod_task(engine, pod);
    return task ? task->run_time : revision_of(engine, pod)->run_time;
}

int32_t engine_replicas(const struct engine *engine, uint32_t workload)
{
    return controllers_replicas(engine, workload);
}

bool engine_job_is_decided(const struct engine *engine, uint32_t workload)
{
    return controllers_workload(engine, workload)->finished;
}

bool engine_schedules(const struct engine *engine, const struct shape *shape)
{
    EACH (informer, engine->informers)
        if (informer->scheduler && informer->scheduler->takes(informer->scheduler, shape))
            return true;
    return false;
}

void engine_add_daemon(struct engine *engine, uint32_t task, uint32_t node)
{
    const struct task *daemon = &engine->trace->demand.tasks.at[task];
    /* The pod's id, plus 1, is a serial number that no other pod has. */
    pod_create_on(engine, node,
                  &(struct pod_order){ .task = task,
                                       .workload = daemon->workload,
                                       .revision = daemon->revision,
                                       .place = daemon->is_static ? NONE : node,
                                       .replaces = NONE,
                                       .shape = daemon->shape,
                                       .name = daemon->name,
                                       .serial = (uint32_t)engine->run->pods.len + 1 });
}

int32_t engine_scale(struct engine *engine, uint32_t workload, int32_t replicas)
{
    return controllers_scale(engine, workload, replicas);
}

void engine_retry_creations(struct engine *engine)
{
    refused_creators_retry_now(engine);
}
