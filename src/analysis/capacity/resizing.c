#include "analysis/capacity/resizing.h"

#include "base/text.h"

#define COPY_VEC(to, from)                                                                                   \
    do {                                                                                                     \
        (to).len = 0;                                                                                        \
        EACH (copied, from)                                                                                  \
            vec_push(to, *copied);                                                                           \
    } while (0)

static struct pool_type *type_named(struct resizing *resizing, const char *name)
{
    EACH (type, resizing->types)
        if (same(node_type(&resizing->trace->catalog, type->models.at[0]).text, name))
            return type;
    return NULL;
}

static void add_if_new_zone(const struct catalog *catalog, node_list *models, const struct object *node)
{
    EACH (model, *models)
        if (labels_get((*model)->labels, catalog->zone_key) == labels_get(node->labels, catalog->zone_key))
            return;
    vec_push(*models, node);
}

static void add_own_types(struct resizing *resizing)
{
    const struct catalog *catalog = &resizing->trace->catalog;
    struct map temporary = { 0 };
    EACH (step, resizing->steps)
        if ((step->type == STEP_DROP || (step->type == STEP_PUT && step->by_autoscaler)) &&
            step->object->kind == KIND_NODE)
            map_set(&temporary, step->object->id, 1);
    EACH (node, resizing->members) {
        struct pool_type *type = type_named(resizing, node_type(catalog, *node).text);
        if (!type) {
            vec_push(resizing->types, (struct pool_type){ 0 });
            type = &vec_last(resizing->types);
        }
        add_if_new_zone(catalog, &type->models, *node);
        if (!map_get(&temporary, (*node)->id))
            vec_push(type->permanent, *node);
    }
    EACH (type, resizing->types) {
        node_list by_name = type->permanent;
        type->permanent = node_edits_across_zones(catalog, &by_name);
        vec_release(by_name);
    }
    map_release(&temporary);
}

/* A copy of the pool's node `own` with the resources of `other`.  The labels of `other` are added, and its
 * taints, if it has any, replace those of `own`. */
static const struct object *with_other_type(struct resizing *resizing, const struct object *own,
                                            const struct trace *types, const struct object *other)
{
    struct catalog *catalog = &resizing->trace->catalog;
    struct object *model = arena_copy(&catalog->arena, own, sizeof *own);
    sym labels = catalog_labels_with(catalog, own->labels->text, INSTANCE_TYPE_LABEL,
                                     catalog_text(&types->catalog, other->name));
    EACH (label, *other->labels)
        if (label->key != types->catalog.hostname_key)
            labels = catalog_labels_with(catalog, labels, catalog_text(&types->catalog, label->key),
                                         catalog_text(&types->catalog, label->value));
    json_t *body = json_loads(catalog_text(&types->catalog, other->body), 0, NULL);
    json_t *own_body = json_loads(catalog_text(catalog, own->body), 0, NULL);
    if (other->node->taints.len == 0)
        json_object_set(body, "spec", json_object_get(own_body, "spec"));
    json_decref(own_body);
    model->labels = catalog_labels(catalog, labels);
    model->body = decode_intern(&resizing->decoder, body);
    model->decoded = decode_body(&resizing->decoder, KIND_NODE, model->body);
    return model;
}

static int add_other_types(struct resizing *resizing, const struct trace *types, struct error *err)
{
    node_list others = node_edits_ever(types);
    node_list zones = { 0 };
    int status =
        others.len ? 0 : error_set(err, "--types holds no nodes; give a Node manifest for each type");
    EACH (node, resizing->members)
        add_if_new_zone(&resizing->trace->catalog, &zones, *node);
    EACH (other, others) {
        struct pool_type type = { 0 };
        EACH (own, zones)
            add_if_new_zone(&resizing->trace->catalog, &type.models,
                            with_other_type(resizing, *own, types, *other));
        if (type.models.len &&
            !type_named(resizing, node_type(&resizing->trace->catalog, type.models.at[0]).text))
            vec_push(resizing->types, type);
        else
            vec_release(type.models);
    }
    vec_release(others);
    vec_release(zones);
    return status;
}

int resizing_begin(struct resizing *resizing, struct trace *trace, const char *pool,
                   const struct trace *types, struct error *err)
{
    *resizing = (struct resizing){ .trace = trace, .members = node_edits_ever(trace) };
    size_t all = resizing->members.len;
    decoder_init(&resizing->decoder, &trace->catalog, err);
    COPY_VEC(resizing->steps, trace->demand.steps);
    COPY_VEC(resizing->tasks, trace->demand.tasks);
    if (pool ? node_edits_select(&trace->catalog, &resizing->members, pool, err)
             : node_edits_select_only_pool(&trace->catalog, &resizing->members, err))
        return error_place(err, "--pool");
    resizing->others = resizing->members.len < all;
    resizing->pool = inferred_pool(&trace->catalog, resizing->members.at[0]);
    if (pool)
        snprintf(resizing->pool.text, sizeof resizing->pool.text, "%s", pool);
    add_own_types(resizing);
    return types ? add_other_types(resizing, types, err) : 0;
}

static void restore(struct resizing *resizing)
{
    COPY_VEC(resizing->trace->demand.steps, resizing->steps);
    COPY_VEC(resizing->trace->demand.tasks, resizing->tasks);
}

node_list resizing_apply(struct resizing *resizing, size_t index, size_t count)
{
    struct trace *trace = resizing->trace;
    const struct pool_type *type = &resizing->types.at[index];
    struct map erased = { 0 };
    node_list nodes = { 0 };
    uint32_t serial = 0;
    assert(type->models.len > 0);
    restore(resizing);
    struct map taken = node_edits_names(trace);
    task_list *daemons = NEW(task_list, type->models.len);
    for (size_t zone = 0; zone < type->models.len; zone++)
        daemons[zone] = node_edits_daemons(trace, &resizing->decoder, type->models.at[zone]);
    EACH (node, resizing->members)
        map_set(&erased, (*node)->id, 1);
    while (nodes.len < MIN(count, type->permanent.len)) {
        const struct object *kept = type->permanent.at[nodes.len];
        map_set(&erased, kept->id, 0);
        vec_push(nodes, kept);
    }
    node_edits_erase(trace, &erased);
    while (nodes.len < count) {
        size_t zone = nodes.len % type->models.len;
        const struct object *added = node_edits_copy(&resizing->decoder, type->models.at[zone],
                                                     node_edits_new_name(trace, &taken, "added", &serial));
        node_edits_add(trace, added, &daemons[zone], 0);
        vec_push(nodes, added);
    }
    demand_sort_steps(&trace->demand);
    for (size_t zone = 0; zone < type->models.len; zone++)
        vec_release(daemons[zone]);
    free(daemons);
    map_release(&erased);
    map_release(&taken);
    return nodes;
}

void resizing_end(struct resizing *resizing)
{
    restore(resizing);
    EACH (type, resizing->types) {
        vec_release(type->models);
        vec_release(type->permanent);
    }
    vec_release(resizing->types);
    vec_release(resizing->members);
    vec_release(resizing->steps);
    vec_release(resizing->tasks);
    decoder_release(&resizing->decoder);
}
