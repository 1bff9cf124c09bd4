#include "model/catalog.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"

void catalog_init(struct catalog *catalog)
{
    static const char *const first[FIRST_SCALAR] = { "cpu", "memory", "ephemeral-storage", "pods" };
    *catalog = (struct catalog){ .gpus.resource = NONE };
    for (size_t i = 0; i < FIRST_SCALAR; i++)
        catalog_resource(catalog, first[i]);
    catalog->hostname_key = catalog_intern(catalog, HOSTNAME_LABEL);
    catalog->zone_key = catalog_intern(catalog, ZONE_LABEL);
    catalog->cordon_key = catalog_intern(catalog, CORDON_TAINT);
}

struct catalog catalog_overlay(const struct catalog *base)
{
    struct catalog overlay = *base;
    overlay.base = base;
    overlay.arena = overlay.symbols.bytes = (struct arena){ 0 };
    vec_unshare(overlay.symbols.texts);
    overlay.symbols.by_hash = map_copy(&base->symbols.by_hash);
    vec_unshare(overlay.resources);
    for (size_t kind = 0; kind < KINDS; kind++) {
        vec_unshare(overlay.names[kind]);
        overlay.ids[kind] = map_copy(&base->ids[kind]);
    }
    overlay.node_ranks = map_copy(&base->node_ranks);
    vec_unshare(overlay.shapes);
    vec_unshare(overlay.typical_pods);
    overlay.labels_by_text = map_copy(&base->labels_by_text);
    overlay.decoded = map_copy(&base->decoded);
    overlay.shapes_by_label = label_index_copy(&base->shapes_by_label);
    return overlay;
}

void catalog_release(struct catalog *catalog)
{
    symbols_release(&catalog->symbols);
    arena_release(&catalog->arena);
    vec_release(catalog->resources);
    for (size_t kind = 0; kind < KINDS; kind++) {
        vec_release(catalog->names[kind]);
        map_release(&catalog->ids[kind]);
    }
    map_release(&catalog->node_ranks);
    vec_release(catalog->shapes);
    vec_release(catalog->typical_pods);
    map_release(&catalog->labels_by_text);
    map_release(&catalog->decoded);
    label_index_release(&catalog->shapes_by_label);
}

/* Choose the resource that counts as GPUs.  If several vendors' resources qualify, the last by name is
 * chosen, so that the order of the input does not matter. */
static void consider_as_gpus(struct catalog *catalog, uint32_t resource, const char *name)
{
    const char *slash = strrchr(name, '/');
    uint32_t known = catalog->gpus.resource;
    if (same(name, GPU_MILLI))
        catalog->gpus = (struct gpu_kind){ resource, 1 };
    else if (slash && same(slash, "/gpu") && !catalog_shares_gpus(catalog) &&
             (known == NONE || strcmp(name, catalog_resource_name(catalog, known)) > 0))
        catalog->gpus = (struct gpu_kind){ resource, WHOLE_GPU };
}

uint32_t catalog_resource(struct catalog *catalog, const char *name)
{
    sym symbol = catalog_intern(catalog, name);
    for (uint32_t resource = 0; resource < catalog->resources.len; resource++)
        if (catalog->resources.at[resource] == symbol)
            return resource;
    if (catalog->base)
        return NONE;
    consider_as_gpus(catalog, (uint32_t)catalog->resources.len, catalog_text(catalog, symbol));
    vec_push(catalog->resources, symbol);
    return (uint32_t)catalog->resources.len - 1;
}

const char *catalog_resource_name(const struct catalog *catalog, uint32_t resource)
{
    return catalog_text(catalog, catalog->resources.at[resource]);
}

uint32_t catalog_find(const struct catalog *catalog, enum kind kind, sym namespace, sym name)
{
    return map_index(&catalog->ids[kind], key_pair(namespace, name));
}

uint32_t catalog_id(struct catalog *catalog, enum kind kind, sym namespace, sym name)
{
    uint32_t id = catalog_find(catalog, kind, namespace, name);
    if (id == NONE) {
        id = (uint32_t)catalog->names[kind].len;
        vec_push(catalog->names[kind], (struct object_name){ namespace, name });
        map_set_index(&catalog->ids[kind], key_pair(namespace, name), id);
    }
    return id;
}

void catalog_rank_node(struct catalog *catalog, uint32_t node, uint32_t group, uint32_t position)
{
    map_set(&catalog->node_ranks, node, (int64_t)key_pair(group + 1, position));
}

struct full_name catalog_full_name(const struct catalog *catalog, sym namespace, sym name)
{
    struct full_name full;
    snprintf(full.text, sizeof full.text, "%s%s%s", catalog_text(catalog, namespace), namespace ? "/" : "",
             catalog_text(catalog, name));
    return full;
}

const struct labels *catalog_labels(struct catalog *catalog, sym text)
{
    struct labels *labels = map_pointer(&catalog->labels_by_text, text);
    if (labels)
        return labels;
    VEC(struct label) list = { 0 };
    for (const char *rest = catalog_text(catalog, text); *rest; rest += *rest == ',') {
        struct label label;
        size_t size = strcspn(rest, "=");
        label.key = symbols_intern_bytes(&catalog->symbols, rest, size);
        rest += size + (rest[size] == '=');
        size = strcspn(rest, ",");
        label.value = symbols_intern_bytes(&catalog->symbols, rest, size);
        rest += size;
        label.numeric = parse_integer(catalog_text(catalog, label.value), &label.number);
        vec_push(list, label);
    }
    labels = ARENA_NEW(&catalog->arena, struct labels, 1);
    labels->text = text;
    arena_keep(&catalog->arena, *labels, list);
    map_set_pointer(&catalog->labels_by_text, text, labels);
    return labels;
}

/* Compare the key of the "key=value" pair at the start of `pair` with `key`, as strcmp would. */
static int compare_key(const char *pair, const char *key)
{
    size_t size = strcspn(pair, "=");
    int order = strncmp(pair, key, size);
    return order ? order : -(key[size] != '\0');
}

static const char *next_pair(const char *pair)
{
    pair += strcspn(pair, ",");
    return pair + (*pair == ',');
}

sym catalog_labels_with(struct catalog *catalog, sym text, const char *key, const char *value)
{
    const char *start = catalog_text(catalog, text);
    const char *place = start;
    while (*place && compare_key(place, key) < 0)
        place = next_pair(place);
    const char *rest = *place && compare_key(place, key) == 0 ? next_pair(place) : place;
    return symbols_format(&catalog->symbols, "%.*s%s%s=%s%s%s", (int)(place - start), start,
                          *start && !*place ? "," : "", key, value, *rest ? "," : "", rest);
}

const struct shape *catalog_add_shape(struct catalog *catalog, const struct shape *shape)
{
    struct shape *kept = arena_copy(&catalog->arena, shape, sizeof *shape);
    kept->id = (uint32_t)catalog->shapes.len;
    vec_push(catalog->shapes, kept);
    label_index_add_labels(&catalog->shapes_by_label, kept->namespace, kept->labels, kept->id);
    return kept;
}

void catalog_select_shapes(const struct catalog *catalog, sym namespace, const struct selector *selector,
                           index_vec *ids)
{
    size_t kept = 0;
    label_index_find_labels(&catalog->shapes_by_label, namespace, selector, ids);
    EACH (id, *ids) {
        const struct shape *shape = catalog->shapes.at[*id];
        if ((namespace == ANY_NAMESPACE || shape->namespace == namespace) &&
            selector_matches(selector, shape->labels))
            ids->at[kept++] = *id;
    }
    ids->len = kept;
}
