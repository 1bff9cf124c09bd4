#include "policy/cluster_autoscaler/new_nodes.h"

#include "base/hash.h"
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

const struct object *new_nodes_get(struct new_nodes *nodes, const struct node_template *node_template,
                                   uint32_t slot)
{
    uint64_t key = hash_mix((uintptr_t)node_template, slot);
    uint32_t pool = node_template->pool;
    if (map_get(&nodes->made, key))
        return map_pointer(&nodes->made, key);
    if (!nodes->decoder.catalog)
        decoder_init(&nodes->decoder, run_edit_catalog(nodes->run), &nodes->error);
    vec_extend(nodes->slots, (size_t)pool + 1);
    while (new_nodes_id(nodes, pool, slot) == NONE)
        add_slot(nodes, pool);
    sym name = nodes->decoder.catalog->names[KIND_NODE].at[new_nodes_id(nodes, pool, slot)].name;
    const struct object *node = node_edits_copy(&nodes->decoder, node_template->model, name);
    if (nodes->decoder.failed)
        run_fail(nodes->run, "the new node %s: %s", catalog_text(nodes->run->catalog, name),
                 nodes->error.message);
    map_set_pointer(&nodes->made, key, node);
    return node;
}

void new_nodes_release(struct new_nodes *nodes)
{
    EACH (slots, nodes->slots)
        vec_release(slots->nodes);
    vec_release(nodes->slots);
    map_release(&nodes->made);

    decoder_release(&nodes->decoder);
}
