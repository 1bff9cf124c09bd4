#include "engine/scaling.h"

#include "engine/engine_internal.h"

bool engine_schedules(const struct engine *engine, const struct shape *shape)
{
    EACH (informer, engine->informers)
        if (informer->scheduler->ops->takes(informer->scheduler, shape))
            return true;
    return false;
}

void engine_add_daemon(struct engine *engine, uint32_t task, uint32_t node)
{
    const struct task *daemon = &engine->trace->demand.tasks.at[task];
    /* The pod's own id is a serial number that no other has. */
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
