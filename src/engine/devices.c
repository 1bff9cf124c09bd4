#include "engine/devices.h"

#include "engine/state_internal.h"
#include "model/devices/omissions.h"

static void plan(struct engine *engine, uint32_t pod, const struct pod_devices *devices)
{
    cluster_apply(engine->cluster, &(struct change){ .type = CHANGE_DEVICES, .id = pod, .devices = devices });
}

void engine_assume_devices(struct engine *engine, const struct cluster *view, uint32_t pod)
{
    if (pod_needs_devices(view, cluster_pod(view, pod)->shape))
        plan(engine, pod, devices_of_pod(view, pod, &engine->run->arena));
}

bool devices_were_taken(const struct engine *engine, uint32_t pod)
{
    return pod_needs_devices(engine->cluster, cluster_pod(engine->cluster, pod)->shape) &&
           planned_devices_are_taken(engine->cluster, pod);
}

static const struct task *task_of(const struct engine *engine, uint32_t pod)
{
    uint32_t task = pod_origin(engine, pod)->task;
    return task == NONE ? NULL : &engine->trace->demand.tasks.at[task];
}

void devices_adopt(struct engine *engine, uint32_t pod)
{
    const struct task *task = engine->cluster->devices ? task_of(engine, pod) : NULL;
    if (task && task->devices)
        plan(engine, pod, task->devices);
}

static void note(struct engine *engine, uint32_t pod, const char *what)
{
    struct full_name room;
    note_device_omission(&engine->run->notes, run_pod_name(engine->run, pod_row(engine, pod), &room), what);
}

void devices_publish(struct engine *engine, uint32_t pod)
{
    if (!pod_needs_devices(engine->cluster, cluster_pod(engine->cluster, pod)->shape))
        return;
    const struct task *task = task_of(engine, pod);
    const struct pod_devices *devices = devices_of_pod(engine->cluster, pod, &engine->run->arena);
    if (pod_lacks_devices(engine->cluster, pod))
        note(engine, pod,
             "pods run in podsim on a node that cannot meet their device claims, and would not start; leave "
             "spec.nodeName out, enable the plugin DynamicResources, add the node's ResourceSlices to the "
             "input");
    else if (devices && pod_row(engine, pod)->already_on_node && task && !task->devices && !task->pinned)
        note(engine, pod, UNKNOWN_DEVICES_NOTE);
    if (devices)
        engine_publish(engine, (struct change){ .type = CHANGE_DEVICES, .id = pod, .devices = devices });
}
