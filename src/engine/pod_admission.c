/* pod_admission.c - ask controllers whether a pod may be created, and retry refused creations */
#include "engine/actions.h"
#include "engine/workloads/controllers.h"

bool pod_is_admitted(struct engine *engine, const struct shape *shape, uint32_t workload)
{
    EACH (informer, engine->informers) {
        struct controller *controller = informer->controller;
        if (controller->ops->admit_pod &&
            !controller->ops->admit_pod(controller, &(struct pod_request){ shape, workload })) {
            notes_add(&engine->run->notes, NOTE_WARNING, 1,
                      catalog_text(engine->run->catalog, shape->namespace),
                      "requests to create a pod in a namespace were refused at admission; a pod counts in "
                      "the waits only once it has been created");
            return false;
        }
    }
    return true;
}

void engine_retry_creations(struct engine *engine)
{
    index_vec tasks = engine->refused_tasks;
    engine->refused_tasks = (index_vec){ 0 };
    EACH (task, tasks)
        if (engine->task_pods[*task] != TASK_CANCELLED)
            pod_arrive_again(engine, *task);
    vec_release(tasks);
    controllers_retry_refused(engine);
}
