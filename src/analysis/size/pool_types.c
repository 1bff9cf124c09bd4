#include "analysis/size/pool_types.h"

#include "base/text.h"

/* The labels that node_is_spot reads, with their values by capacity type.  The last suits any cloud. */
static const struct {
    const char *key, *values[CAPACITY_TYPES];
} capacity_labels[] = {
    { "karpenter.sh/capacity-type", { "on-demand", "spot" } },
    { "eks.amazonaws.com/capacityType", { "ON_DEMAND", "SPOT" } },
    { "kubernetes.azure.com/scalesetpriority", { "regular", "spot" } },
    { "cloud.google.com/gke-spot", { "false", "true" } },
    { "cloud.google.com/gke-preemptible", { "false", "true" } },
    { "node.kubernetes.io/lifecycle", { "normal", "spot" } },
};

static const struct object *relabelled(struct catalog *catalog, const struct object *node, sym labels)
{
    struct object *copy = arena_copy(&catalog->arena, node, sizeof *node);
    copy->labels = catalog_labels(catalog, labels);
    return copy;
}

const struct object *node_with_capacity_type(struct catalog *catalog, const struct object *node,
                                             enum capacity_type capacity)
{
    if (node_is_spot(catalog, node) == (capacity == SPOT))
        return node;
    sym labels = node->labels->text;
    for (size_t i = 0; i < ARRAY_LEN(capacity_labels); i++) {
        const char *key = capacity_labels[i].key;
        bool is_last_resort = i + 1 == ARRAY_LEN(capacity_labels) && labels == node->labels->text;
        if (is_last_resort || labels_get(node->labels, symbols_find(&catalog->symbols, key)) != NONE)
            labels = catalog_labels_with(catalog, labels, key, capacity_labels[i].values[capacity]);
    }
    return relabelled(catalog, node, labels);
}

const struct object *node_with_label(struct catalog *catalog, const struct object *node, const char *key,
                                     const char *value)
{
    sym old = labels_get(node->labels, symbols_find(&catalog->symbols, key));
    sym labels = catalog_labels_with(catalog, node->labels->text, key, value);
    /* A pool may be named after its type or its zone, and keeps that name. */
    bool names_pool = old != NONE && same(catalog_text(catalog, old), inferred_pool(catalog, node).text);
    EACH (label, *node->labels) {
        const char *other = catalog_text(catalog, label->key);
        if (label->value == old && (!names_pool || strstr(other, "zone") || strstr(other, "instance-type")))
            labels = catalog_labels_with(catalog, labels, other, value);
    }
    return relabelled(catalog, node, labels);
}

static struct pool_zone zone_of(const struct pool_types *pool, const struct catalog *catalog,
                                const struct object *node)
{
    return (struct pool_zone){ labels_get(node->labels, catalog->zone_key),
                               labels_get(node->labels, pool->other_key) };
}

uint32_t pool_zone_of(const struct pool_types *pool, const struct catalog *catalog, const struct object *node)
{
    struct pool_zone own = zone_of(pool, catalog, node);
    EACH (zone, pool->zones)
        if (zone->name == own.name && zone->other_value == own.other_value)
            return (uint32_t)(zone - pool->zones.at);
    return NONE;
}

struct full_name pool_zone_name(const struct catalog *catalog, struct pool_zone zone)
{
    if (zone.name == NONE && zone.other_value == NONE)
        return (struct full_name){ "no zone" };
    if (zone.name == NONE || zone.other_value == NONE)
        return catalog_full_name(catalog, 0, zone.name == NONE ? zone.other_value : zone.name);
    return catalog_full_name(catalog, zone.name, zone.other_value);
}

/* DeletionCandidateOfClusterAutoscaler has the effect PreferNoSchedule, so such a node is still of use. */
static bool takes_pods(const struct catalog *catalog, const struct object *node)
{
    EACH (taint, node->node->taints) {
        const char *key = catalog_text(catalog, taint->key);
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE &&
            (starts_with(key, "node.kubernetes.io/") ||
             starts_with(key, "node.cloudprovider.kubernetes.io/") ||
             same(key, "karpenter.sh/unregistered") || is_autoscaler_taint(key)))
            return false;
    }
    return !node->node->unschedulable;
}

static struct pool_type *type_named(struct pool_types *pool, const char *name)
{
    EACH (type, pool->types)
        if (same(type->name.text, name))
            return type;
    return NULL;
}

static void add_own_types(const struct trace *trace, struct pool_types *pool)
{
    const struct catalog *catalog = &trace->catalog;
    struct map temporary = { 0 };
    size_t spot = 0;
    EACH (step, trace->demand.steps)
        if (step_node(step) && (step->type == STEP_DROP || step->by_autoscaler))
            map_set(&temporary, step->object->id, 1);
    EACH (node, pool->members) {
        struct full_name name = node_type(catalog, *node);
        if (!type_named(pool, name.text))
            vec_push(pool->types, (struct pool_type){ .name = name, .is_in_pool = true });
        struct pool_type *type = type_named(pool, name.text);
        bool stays = !map_get(&temporary, (*node)->id);
        type->present += stays;
        pool->present += stays;
        if (stays && takes_pods(catalog, *node))
            vec_push(type->usable, *node);
        if (pool_zone_of(pool, catalog, *node) == NONE)
            vec_push(pool->zones, zone_of(pool, catalog, *node));
        map_set(&pool->is_member, (*node)->id, 1);
        spot += node_is_spot(catalog, *node);
    }
    pool->spot_share = (double)spot / (double)pool->members.len;
    map_release(&temporary);
}

/* The member that is most like the node wanted.  The capacity type counts for more than the zone, because
 * spot nodes may have taints of their own. */
static const struct object *nearest_member(const struct catalog *catalog, const struct pool_types *pool,
                                           const char *type, uint32_t zone, enum capacity_type capacity)
{
    const struct object *nearest = pool->members.at[0];
    int highest = -1;
    EACH (node, pool->members) {
        int likeness = 8 * same(node_type(catalog, *node).text, type) +
                       4 * (node_is_spot(catalog, *node) == (capacity == SPOT)) +
                       2 * (pool_zone_of(pool, catalog, *node) == zone) + takes_pods(catalog, *node);
        nearest = likeness > highest ? *node : nearest;
        highest = MAX(highest, likeness);
    }
    return nearest;
}

/* A Node manifest from --types. */
struct other_type {
    const struct catalog *catalog;
    const struct object *node;
};

static struct full_name name_of_other(struct other_type other)
{
    sym label = labels_get(other.node->labels, symbols_find(&other.catalog->symbols, INSTANCE_TYPE_LABEL));
    struct full_name name;
    snprintf(name.text, sizeof name.text, "%s",
             catalog_text(other.catalog, label == NONE ? other.node->name : label));
    return name;
}

/* A copy of the pool's node `own` with the resources of `other`.  The labels of `other` are added, and its
 * taints, if it has any, replace those of `own`. */
static const struct object *with_other_type(struct decoder *decoder, const struct object *own,
                                            struct other_type other)
{
    struct catalog *catalog = decoder->catalog;
    struct object *model = arena_copy(&catalog->arena, own, sizeof *own);
    sym labels = node_with_label(catalog, own, INSTANCE_TYPE_LABEL, name_of_other(other).text)->labels->text;
    EACH (label, *other.node->labels)
        if (label->key != other.catalog->hostname_key)
            labels = catalog_labels_with(catalog, labels, catalog_text(other.catalog, label->key),
                                         catalog_text(other.catalog, label->value));
    json_t *body = json_loads(catalog_text(other.catalog, other.node->body), 0, NULL);
    json_t *own_body = json_loads(catalog_text(catalog, own->body), 0, NULL);
    if (other.node->node->taints.len == 0)
        json_object_set(body, "spec", json_object_get(own_body, "spec"));
    json_decref(own_body);
    model->labels = catalog_labels(catalog, labels);
    model->body = decode_intern(decoder, body);
    model->decoded = decode_body(decoder, KIND_NODE, model->body);
    return model;
}

static const struct object *with_value(struct catalog *catalog, const struct object *node, sym key, sym value)
{
    if (value == NONE || labels_get(node->labels, key) == value)
        return node;
    return node_with_label(catalog, node, catalog_text(catalog, key), catalog_text(catalog, value));
}

/* `other.node` is NULL for one of the pool's own types. */
static void add_models(struct trace *trace, struct decoder *decoder, const struct pool_types *pool,
                       struct pool_type *type, struct other_type other)
{
    struct catalog *catalog = &trace->catalog;
    struct map taken = node_edits_names(trace);
    sym name = node_edits_new_name(trace, &taken, "added", &(uint32_t){ 0 });
    EACH (zone, pool->zones) {
        struct zone_models models;
        for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++) {
            const struct object *node =
                nearest_member(catalog, pool, type->name.text, (uint32_t)(zone - pool->zones.at), capacity);
            node = with_value(catalog, node, catalog->zone_key, zone->name);
            node = with_value(catalog, node, pool->other_key, zone->other_value);
            if (other.node)
                node = with_other_type(decoder, node, other);
            node = node_with_capacity_type(catalog, node, capacity);
            models.of[capacity] = (struct node_model){ node, node_edits_copy(decoder, node, name),
                                                       node_edits_daemons(trace, decoder, node) };
        }
        vec_push(type->models, models);
    }
    map_release(&taken);
}

static int add_other_types(struct trace *trace, struct decoder *decoder, const struct trace *types,
                           struct pool_types *pool)
{
    node_list others = node_edits_ever(types);
    EACH (node, others) {
        struct other_type other = { &types->catalog, *node };
        struct pool_type type = { .name = name_of_other(other) };
        if (type_named(pool, type.name.text))
            continue;
        add_models(trace, decoder, pool, &type, other);
        vec_push(pool->types, type);
    }
    bool has_some = others.len;
    vec_release(others);
    return has_some ? 0
                    : error_set(decoder->err, "--types holds no nodes; give a Node manifest for each type");
}

int pool_types_find(struct trace *trace, struct decoder *decoder, const struct pool_question *question,
                    struct pool_types *out)
{
    const char *query = question->query;
    *out = (struct pool_types){ .members = node_edits_ever(trace), .other_key = NONE };
    if (question->other_label)
        out->other_key = catalog_intern(&trace->catalog, question->other_label);
    size_t all = out->members.len;
    if (query ? node_edits_select(&trace->catalog, &out->members, query, decoder->err)
              : node_edits_select_only_pool(&trace->catalog, &out->members, decoder->err))
        return error_place(decoder->err, "--pool");
    out->has_others = out->members.len < all;
    out->pool = inferred_pool(&trace->catalog, out->members.at[0]);
    if (query)
        snprintf(out->pool.text, sizeof out->pool.text, "%s", query);
    add_own_types(trace, out);
    EACH (type, out->types)
        add_models(trace, decoder, out, type, (struct other_type){ 0 });
    return question->types ? add_other_types(trace, decoder, question->types, out) : 0;
}

void pool_types_release(struct pool_types *pool)
{
    EACH (type, pool->types) {
        EACH (models, type->models)
            for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++)
                vec_release(models->of[capacity].daemons);
        vec_release(type->models);
        vec_release(type->usable);
    }
    vec_release(pool->types);
    vec_release(pool->members);
    vec_release(pool->zones);
    map_release(&pool->is_member);
}
