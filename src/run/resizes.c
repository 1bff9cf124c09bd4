#include "run/resizes.h"

resize_list run_resizes(const struct run *run)
{
    resize_list resizes = { 0 };
    struct map latest = { 0 }; /* each resized pod's requests */
    EACH (logged, run->changes) {
        if (logged->change.type != CHANGE_POD_UPDATED)
            continue;
        const struct run_pod *pod = vec_address(run->pods, logged->change.id);
        if (!pod->shape || pod->scheduled == NEVER || pod->node == NONE || logged->time >= pod->ended)
            continue;
        const struct requests *before = map_pointer(&latest, logged->change.id);
        const struct requests *after = logged->change.shape->spec->requests;
        before = before ? before : pod->shape->spec->requests;
        if (before == after)
            continue;
        map_set_pointer(&latest, logged->change.id, after);
        vec_push(resizes,
                 (struct resize){ pod, MAX(logged->time, pod->scheduled), before->needs, after->needs });
    }
    map_release(&latest);
    return resizes;
}
