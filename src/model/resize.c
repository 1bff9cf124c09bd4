#include "model/resize.h"

#include "base/hash.h"

enum { FOR_FIRST_POD, FOR_REPLACEMENT };

bool pod_is_resized(const struct pod_spec *before, const struct pod_spec *after)
{
    return before->requests != after->requests ||
           memcmp(before->limits, after->limits, sizeof before->limits) != 0;
}

void task_shapes_update(struct map *shapes, const struct demand *demand, const struct step *step)
{
    map_set_pointer(shapes, key_pair(FOR_FIRST_POD, step->subject), step->shape);
    uint64_t key = key_pair(FOR_REPLACEMENT, step->subject);
    const struct shape *before = map_pointer(shapes, key);
    const struct pod_spec *spec = (before ? before : demand->tasks.at[step->subject].shape)->spec;
    /* Only this update can remove a replacement's gates, even if the pod was resized behind them. */
    if (spec->gated || !pod_is_resized(spec, step->shape->spec))
        map_set_pointer(shapes, key, step->shape);
}

const struct shape *task_shapes_find(const struct map *shapes, const uint32_t *task_pods, uint32_t task)
{
    if (task == NONE || shapes->count == 0)
        return NULL;
    return map_pointer(shapes, key_pair(task_pods[task] == NONE ? FOR_FIRST_POD : FOR_REPLACEMENT, task));
}
