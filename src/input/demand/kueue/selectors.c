/* selectors.c - take out of pods' shapes the node selectors that Kueue added as it let them through
 *
 * A workload's shape comes from one of its recorded pods.  If that pod kept its domain, such as its host,
 * every new pod would be tied to the same one. */
#include "base/hash.h"
#include "input/demand/demand_builder.h"
#include "input/demand/operator_owners.h"

struct remover {
    struct demand_builder *builder;
    index_vec keys;       /* the node labels that Kueue may have added */
    struct map shapes;    /* the results, by shape and template */
    struct map templates; /* by workload and revision: see read_stated_selector */
};

static void add_key(struct remover *remover, const char *text)
{
    sym key = catalog_intern(&remover->builder->trace->catalog, text);
    if (!index_vec_has(&remover->keys, key))
        vec_push(remover->keys, key);
}

/* A snapshot's pods keep their flavors, so that a policy without Kueue does not spread them further. */
static void list_keys(struct remover *remover)
{
    const struct trace *trace = remover->builder->trace;
    EACH (version, trace->history.versions) {
        enum kind kind = version->write->kind;
        if (kind != KIND_KUEUE_TOPOLOGY && (kind != KIND_KUEUE_FLAVOR || trace->starts_at_snapshot))
            continue;
        struct value object = decode_json(remover->builder->admission->decoder, version->write->body);
        EACH_CHILD (level, value_at(object, "spec.levels"))
            add_key(remover, text_at(level.value, "nodeLabel"));
        EACH_CHILD (label, value_at(object, "spec.nodeLabels"))
            add_key(remover, label.key);
    }
}

static const struct shape *remove_keys(struct remover *remover, const struct shape *shape, sym template)
{
    struct decoder *decoder = remover->builder->admission->decoder;
    json_t *spec = json_loads(catalog_text(decoder->catalog, shape->spec->text), 0, NULL);
    json_t *stated = json_loads(catalog_text(decoder->catalog, template), 0, NULL);
    json_t *selector = json_object_get(spec, "nodeSelector");
    EACH (key, remover->keys)
        if (!json_object_get(json_object_get(stated, "nodeSelector"), catalog_text(decoder->catalog, *key)))
            json_object_del(selector, catalog_text(decoder->catalog, *key));
    if (json_object_size(selector) == 0)
        json_object_del(spec, "nodeSelector");
    json_decref(stated);
    struct shape_parts parts = shape_parts_of(shape);
    parts.spec = decode_intern(decoder, spec);
    parts.priority = shape->priority;
    parts.never_preempts = shape->never_preempts;
    return decode_shape(decoder, &parts);
}

static const struct shape *as_in_template(struct remover *remover, const struct shape *shape, sym template)
{
    if (!shape || !template || shape->spec->node_rules->selector.len == 0)
        return shape;
    uint64_t key = key_pair(shape->id, template);
    if (!map_pointer(&remover->shapes, key))
        map_set_pointer(&remover->shapes, key, remove_keys(remover, shape, template));
    return map_pointer(&remover->shapes, key);
}

/* All that any version of the workload's template selects, as JSON; 0 if it has no template. */
static sym read_stated_selector(struct demand_builder *builder, uint32_t workload, uint32_t revision)
{
    struct decoder *decoder = builder->admission->decoder;
    const struct workload *owner = &builder->trace->demand.workloads.at[workload];
    bool has_roles = owner->kind == KIND_OPERATOR_WORKLOAD && owner->modelled;
    struct map seen = { 0 };
    json_t *selector = json_object();
    EACH (version, builder->workload_histories.at[workload].versions) {
        sym text = (*version)->write->pod_spec;
        if (has_roles)
            text = revision < operated_by(*version)->roles.len
                       ? operated_by(*version)->roles.at[revision].spec
                       : 0;
        if (!text || map_add(&seen, text, 1) > 1)
            continue;
        json_t *spec = json_loads(catalog_text(decoder->catalog, text), 0, NULL);
        json_object_update(selector, json_object_get(spec, "nodeSelector"));
        json_decref(spec);
    }
    bool has_template = seen.count > 0;
    map_release(&seen);
    sym stated = decode_intern(decoder, json_pack("{so}", "nodeSelector", selector));
    return has_template ? stated : 0;
}

/* The same, but 0 unless Kueue manages the workload or this pod of it. */
static sym managed_template(struct remover *remover, uint32_t workload, uint32_t revision,
                            const struct shape *shape)
{
    struct demand_builder *builder = remover->builder;
    if (!shape || workload == NONE || builder->workload_histories.at[workload].versions.len == 0)
        return 0;
    const struct write *first = builder->workload_histories.at[workload].versions.at[0]->write;
    if (!gang_tags_of(&builder->batch, first->labels, first->annotations)->local_queue &&
        !gang_tags_of(&builder->batch, shape->labels->text, 0)->local_queue)
        return 0;
    uint64_t key = key_pair(workload, revision);
    if (map_index(&remover->templates, key) == NONE)
        map_set_index(&remover->templates, key, read_stated_selector(builder, workload, revision));
    return map_index(&remover->templates, key);
}

static void restore_revision(struct remover *remover, uint32_t workload, uint32_t index)
{
    struct trace *trace = remover->builder->trace;
    struct revision *revision = &trace->demand.workloads.at[workload].revisions.at[index];
    sym template = managed_template(remover, workload, index, revision->shape);
    if (!template)
        return;
    revision->shape = as_in_template(remover, revision->shape, template);
    const struct shape **shapes =
        ARENA_NEW(&trace->catalog.arena, const struct shape *, revision->by_ordinal.len);
    for (size_t i = 0; i < revision->by_ordinal.len; i++)
        shapes[i] = as_in_template(remover, revision->by_ordinal.at[i], template);
    revision->by_ordinal.at = shapes;
}

void remove_kueue_selectors(struct demand_builder *builder)
{
    struct demand *demand = &builder->trace->demand;
    struct remover remover = { .builder = builder };
    list_keys(&remover);
    if (remover.keys.len == 0)
        return;
    for (uint32_t workload = 0; workload < demand->workloads.len; workload++)
        for (uint32_t revision = 0; revision < demand->workloads.at[workload].revisions.len; revision++)
            restore_revision(&remover, workload, revision);
    EACH (task, demand->tasks)
        task->shape = as_in_template(&remover, task->shape,
                                     managed_template(&remover, task->workload, task->revision, task->shape));
    vec_release(remover.keys);
    map_release(&remover.shapes);
    map_release(&remover.templates);
}
