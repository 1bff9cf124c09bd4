#include "whatif/claim_copies.h"

#include "base/bits.h"
#include "decode/kinds/storage/pod_volumes.h"

static void find_originals(struct claim_copies *copies)
{
    const struct demand *demand = &copies->trace->demand;
    EACH (step, demand->steps) {
        const struct object *claim = step_storage(step);
        if (claim && claim->kind == KIND_PVC && step->type == STEP_PUT &&
            !map_get(&copies->originals, claim->id) &&
            (demand->pvcs.at[claim->id].from_template || (claim->pvc->modes & BIT(READ_WRITE_ONCE_POD))))
            map_set_pointer(&copies->originals, claim->id, claim);
    }
    copies->has_originals = true;
}

static sym copy_claim(struct claim_copies *copies, const struct object *original, sym suffix)
{
    struct catalog *catalog = &copies->trace->catalog;
    struct demand *demand = &copies->trace->demand;
    struct object_name name = { original->namespace, symbols_format(&catalog->symbols, "%s-%s",
                                                                    catalog_text(catalog, original->name),
                                                                    catalog_text(catalog, suffix)) };
    if (catalog_find(catalog, KIND_PVC, name.namespace, name.name) != NONE)
        return name.name;
    const struct object *claim =
        decode_object(copies->decoder, KIND_PVC, name, 0,
                      decode_intern(copies->decoder, claim_as_template(catalog, original)));
    vec_extend(demand->pvcs, catalog_count(catalog, KIND_PVC));
    demand_add_step(demand, (struct step){ .type = STEP_PUT, .object = claim });
    return name.name;
}

const struct shape *claim_copies_shape(struct claim_copies *copies, const struct shape *shape, sym suffix)
{
    struct catalog *catalog = &copies->trace->catalog;
    if (shape->pvcs.len == 0)
        return shape;
    if (!copies->has_originals)
        find_originals(copies);
    json_t *spec = json_loads(catalog_text(catalog, shape->spec->text), 0, NULL);
    json_t *volumes = json_object_get(spec, "volumes");
    for (size_t i = 0, named = 0; i < json_array_size(volumes); i++) {
        json_t *source = json_object_get(json_array_get(volumes, i), "persistentVolumeClaim");
        const struct object *original =
            source ? map_pointer(&copies->originals, shape->pvcs.at[named++]) : NULL;
        if (original)
            json_object_set_new(source, "claimName",
                                json_string(catalog_text(catalog, copy_claim(copies, original, suffix))));
    }
    return shape_with_spec(copies->decoder, shape, spec);
}

void claim_copies_release(struct claim_copies *copies)
{
    map_release(&copies->originals);
}
