#include "policy/cluster_autoscaler/new_nodes.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/node.h"
#include "whatif/node_edits.h"

uint32_t new_nodes_id(const struct new_nodes *nodes, uint32_t pool, uint32_t slot)
{
    return pool < nodes->slots.len && slot < nodes->slots.at[pool].nodes.len
               ? nodes->slots.at[pool].nodes.at[slot]
               : NONE;
}

static void add_slot(struct new_nodes *nodes, uint32_t pool)
{
    struct catalog *catalog = nodes->decoder.catalog;
    struct pool_slots *slots = &nodes->slots.at[pool];
    sym name;
    do
        name = symbols_format(&catalog->symbols, "%s-new-%u",
                              catalog_text(catalog, nodes->pools.at[pool].name), ++slots->serial);
    while (catalog_find(catalog, KIND_NODE, 0, name) != NONE);
    uint32_t node = catalog_id(catalog, KIND_NODE, 0, name);
    catalog_rank_node(catalog, node, pool, (uint32_t)slots->nodes.len);
    vec_push(slots->nodes, node);
}

/* A pool's own template has no CSINode and no ResourceSlices, so its nodes take those of a node in the pool.
 */
static const struct object *model_with_csi_node(struct new_nodes *nodes,
                                                const struct node_template *node_template)
{
    struct catalog *catalog = nodes->decoder.catalog;
    const struct object *model = node_template->model;
    if ((!catalog_count(catalog, KIND_CSI_NODE) && !catalog_count(catalog, KIND_RESOURCE_SLICE)) ||
        catalog_find(catalog, KIND_CSI_NODE, 0, model->name) != NONE)
        return model;
    if (map_get(&nodes->models, (uintptr_t)node_template))
        return map_pointer(&nodes->models, (uintptr_t)node_template);
    struct object *copy = arena_copy(&catalog->arena, model, sizeof *model);
    EACH (step, nodes->run->trace->demand.steps) {
        const struct object *node = step_node(step);
        if (node && !copy->node->csi_node &&
            pool_containing(catalog, nodes->pools, node) == node_template->pool) {
            copy->body = node_edits_with_csi_node(&nodes->decoder, copy->body, node);
            copy->decoded = decode_body(&nodes->decoder, KIND_NODE, copy->body);
        }
    }
    map_set_pointer(&nodes->models, (uintptr_t)node_template, copy);
    return copy;
}

static void start_decoder(struct new_nodes *nodes)
{
    if (!nodes->decoder.catalog)
        decoder_init(&nodes->decoder, run_edit_catalog(nodes->run), &nodes->error);
}

const struct object *new_nodes_get(struct new_nodes *nodes, const struct node_template *node_template,
                                   uint32_t slot)
{
    uint64_t key = hash_mix((uintptr_t)node_template, slot);
    uint32_t pool = node_template->pool;
    if (map_get(&nodes->made, key))
        return map_pointer(&nodes->made, key);
    start_decoder(nodes);
    vec_extend(nodes->slots, (size_t)pool + 1);
    while (new_nodes_id(nodes, pool, slot) == NONE)
        add_slot(nodes, pool);
    sym name = nodes->decoder.catalog->names[KIND_NODE].at[new_nodes_id(nodes, pool, slot)].name;
    const struct object *node =
        node_edits_copy(&nodes->decoder, model_with_csi_node(nodes, node_template), name);
    if (nodes->decoder.failed)
        run_fail(nodes->run, "the new node %s: %s", catalog_text(nodes->run->catalog, name),
                 nodes->error.message);
    map_set_pointer(&nodes->made, key, node);
    return node;
}

/* The taint goes into the node's JSON, because `explain` rebuilds nodes from that. */
const struct object *new_nodes_with_taint(struct new_nodes *nodes, const struct object *node, const char *key,
                                          const char *effect)
{
    struct run *run = nodes->run;
    if (node_has_taint(node, symbols_find(&run->catalog->symbols, key)) == (effect != NULL))
        return node;
    start_decoder(nodes);
    json_t *body = json_loads(catalog_text(run->catalog, node->body), 0, NULL);
    body = body ? body : json_object();
    json_t *taints = member_or_create(member_or_create(body, "spec", json_object), "taints", json_array);
    for (size_t i = json_array_size(taints); i-- > 0;) {
        const char *other = json_string_value(json_object_get(json_array_get(taints, i), "key"));
        if (other && same(other, key))
            json_array_remove(taints, i);
    }
    if (effect)
        json_array_append_new(taints, json_pack("{ssss}", "key", key, "effect", effect));
    const struct object *next =
        decode_object(&nodes->decoder, KIND_NODE, (struct object_name){ 0, node->name }, node->labels->text,
                      decode_intern(&nodes->decoder, body));
    if (next->node->unschedulable == node->node->unschedulable)
        return next;
    return node_with_cordon(&run->arena, next, run->catalog->cordon_key, node->node->unschedulable);
}

void new_nodes_release(struct new_nodes *nodes)
{
    EACH (slots, nodes->slots)
        vec_release(slots->nodes);
    vec_release(nodes->slots);
    map_release(&nodes->made);
    map_release(&nodes->models);

    decoder_release(&nodes->decoder);
}
