#include "model/selection/selecting_objects.h"

#include "base/hash.h"

struct answer {
    bool is_current;
    bool is_by_label; /* the shape has labels, and no selector among `ids` is empty */
    index_vec ids;
};

struct selecting_objects {
    const struct cluster *cluster;
    enum kind kind;
    bool exhaustive;
    uint64_t revision; /* counts the changes that may alter an answer; 0 until the first object comes */
    struct label_index selectors;
    struct map indexed;         /* the pairs of an id and a selector that `selectors` has */
    VEC(struct answer) answers; /* by shape */
    index_vec found;            /* scratch */
};

struct selecting_objects *selecting_objects_create(const struct cluster *cluster, enum kind kind,
                                                   bool exhaustive)
{
    struct selecting_objects *objects = NEW(struct selecting_objects, 1);
    objects->cluster = cluster;
    objects->kind = kind;
    objects->exhaustive = exhaustive;
    return objects;
}

void selecting_objects_destroy(struct selecting_objects *objects)
{
    label_index_release(&objects->selectors);
    map_release(&objects->indexed);
    EACH (answer, objects->answers)
        vec_release(answer->ids);
    vec_release(objects->answers);
    vec_release(objects->found);
    free(objects);
}

static const struct selector *selector_of(const struct object *object)
{
    return object->kind == KIND_PDB ? &object->pdb->selector : object->service;
}

static void forget_answers(struct selecting_objects *objects, const struct object *object)
{
    if (!object || objects->answers.len == 0)
        return;
    catalog_select_shapes(objects->cluster->catalog, object->namespace, selector_of(object), &objects->found);
    EACH (shape, objects->found)
        if (*shape < objects->answers.len)
            objects->answers.at[*shape].is_current = false;
}

void selecting_objects_follow(struct selecting_objects *objects, const struct object *before,
                              const struct object *after)
{
    uint64_t digest = after ? selector_digest(selector_of(after)) : 0;
    if (before && after && selector_digest(selector_of(before)) == digest)
        return;
    objects->revision++;
    forget_answers(objects, before);
    forget_answers(objects, after);
    if (after && map_add(&objects->indexed, hash_mix(digest, after->id), 1) == 1)
        label_index_add_selector(&objects->selectors, after->namespace, selector_of(after), after->id);
}

static void find_candidates(struct selecting_objects *objects, const struct shape *shape)
{
    objects->found.len = 0;
    if (objects->exhaustive)
        for (uint32_t id = 0; id < objects->cluster->object_slots[objects->kind]; id++)
            vec_push(objects->found, id);
    else
        label_index_find_selectors(&objects->selectors, shape->namespace, shape->labels, &objects->found);
}

static object_ids selecting(struct selecting_objects *objects, const struct shape *shape)
{
    if (objects->revision == 0)
        return (object_ids){ 0 };
    vec_extend(objects->answers, (size_t)shape->id + 1);
    struct answer *answer = &objects->answers.at[shape->id];
    if (!answer->is_current || objects->exhaustive) {
        answer->is_current = true;
        answer->is_by_label = shape->labels->len;
        answer->ids.len = 0;
        find_candidates(objects, shape);
        EACH (id, objects->found) {
            const struct object *object = objects->cluster->objects[objects->kind][*id];
            if (!object || object->namespace != shape->namespace ||
                !selector_matches(selector_of(object), shape->labels))
                continue;
            vec_push(answer->ids, *id);
            answer->is_by_label &= selector_of(object)->len > 0;
        }
    }
    return (object_ids){ answer->ids.at, answer->ids.len };
}

object_ids pdbs_selecting(const struct cluster *cluster, const struct shape *shape)
{
    return selecting(cluster->pdbs, shape);
}

object_ids pdbs_selecting_by_label(const struct cluster *cluster, const struct shape *shape)
{
    struct selecting_objects *pdbs = cluster->pdbs;
    object_ids all = selecting(pdbs, shape);
    if (all.len == 0 || pdbs->answers.at[shape->id].is_by_label)
        return all;
    pdbs->found.len = 0;
    EACH (id, all)
        if (shape->labels->len && selector_of(cluster->objects[KIND_PDB][*id])->len)
            vec_push(pdbs->found, *id);
    return (object_ids){ pdbs->found.at, pdbs->found.len };
}

object_ids services_selecting(const struct cluster *cluster, const struct shape *shape)
{
    return selecting(cluster->services, shape);
}

uint64_t pdb_selectors_revision(const struct cluster *cluster)
{
    return cluster->pdbs->revision;
}
