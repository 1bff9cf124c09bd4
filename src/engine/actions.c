/* actions.c - what an actor may ask about a pod or a workload; what it may do is in budgets.c and nodes.c */
#include "engine/actions.h"

#include "engine/controllers.h"

static const struct task *task_of(const struct engine *engine, uint32_t pod)
{
    uint32_t task = engine->lives.at[pod].task;
    return task == NONE ? NULL : &engine->trace->demand.tasks.at[task];
}

/* Every pod that has no task has one. */
static const struct revision *revision_of(const struct engine *engine, uint32_t pod)
{
    const struct workload *workload = &engine->trace->demand.workloads.at[pod_row(engine, pod)->workload];
    return &workload->revisions.at[engine->lives.at[pod].revision];
}

bool engine_stays_on_node(const struct engine *engine, uint32_t pod)
{
    const struct task *task = task_of(engine, pod);
    return pod_row(engine, pod)->only_node != NONE || (task && task->is_static);
}

sym engine_pod_annotations(const struct engine *engine, uint32_t pod)
{
    const struct task *task = task_of(engine, pod);
    return task ? task->annotations : revision_of(engine, pod)->annotations;
}

usec engine_pod_work(const struct engine *engine, uint32_t pod)
{
    const struct task *task = task_of(engine, pod);
    return task ? task->run_time : revision_of(engine, pod)->run_time;
}

int32_t engine_replicas(const struct engine *engine, uint32_t workload)
{
    return controllers_replicas(engine, workload);
}
