#include "analysis/capacity/desired_storage.h"

#include "base/hash.h"
#include "model/devices/specs.h"

const struct object *restate_object(struct decoder *decoder, const struct catalog *from,
                                    const struct object *object)
{
    sym texts[] = { object->namespace, object->name, object->labels->text, object->body };
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        texts[i] = catalog_intern(decoder->catalog, catalog_text(from, texts[i]));
    return decode_object(decoder, object->kind, (struct object_name){ texts[0], texts[1] }, texts[2],
                         texts[3]);
}

/* Applying a manifest leaves a claim or a volume bound as it is, and a class cannot change.  A claim with a
 * recorded zone exists, even if the input lacks it. */
static bool is_in_cluster(const struct demand *demand, const struct map *present, const struct object *object)
{
    return map_get(present, key_pair(object->kind, object->id)) ||
           (object->kind == KIND_PVC && object->id < demand->pvcs.len && demand->pvcs.at[object->id].zone);
}

struct map desired_storage_convert(const struct trace *from, struct trace *into, struct decoder *decoder)
{
    struct demand *demand = &into->demand;
    struct map present = { 0 };
    struct map claims = { 0 };
    EACH (step, demand->steps)
        if (step_storage(step))
            map_set(&present, key_pair(step->object->kind, step->object->id), step->type == STEP_PUT);
    EACH (step, from->demand.steps) {
        if (step->type != STEP_PUT || !(step_storage(step) || kind_is_about_devices(step->object->kind)))
            continue;
        const struct object *object = restate_object(decoder, &from->catalog, step->object);
        if (object->kind == KIND_PVC)
            map_set_pointer(&claims, object->id, object);
        if (!is_in_cluster(demand, &present, object))
            vec_push(demand->implied_storage, (struct change){ .type = CHANGE_PUT, .object = object });
    }
    vec_extend(demand->pvcs, catalog_count(&into->catalog, KIND_PVC));
    map_release(&present);
    return claims;
}
