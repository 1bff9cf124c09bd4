/* catalog.h - the interned vocabulary of a trace: strings, resources, names, labels and shapes
 *
 * Input fills a trace's catalog; runs only read that, so any number of them can share it.  A run that creates
 * nodes or shapes adds them to an overlay of its own, whose ids continue after the trace's: see
 * run_edit_catalog. */
#ifndef MODEL_CATALOG_H
#define MODEL_CATALOG_H

#include "model/node.h"
#include "model/object.h"
#include "model/shape.h"

struct object_name {
    sym namespace, name;
};

/* The resource that counts as GPUs: GPU_MILLI if the trace names it, else one such as nvidia.com/gpu. */
struct gpu_kind {
    uint32_t resource; /* or NONE */
    int64_t unit;      /* the thousandths in one of it */
};

/* See model/typical_pods.h. */
struct typical_pod {
    const struct shape *shape; /* of one such pod */
    const struct node_rules *rules;
    int64_t cpu, gpu; /* thousandths */
    int64_t pods;
};

struct catalog {
    const struct catalog *base; /* of an overlay; else NULL */
    struct symbols symbols;
    struct arena arena; /* holds everything decoded */
    sym hostname_key, zone_key, cordon_key;

    VEC(sym) resources;
    VEC(struct object_name) names[KINDS]; /* by object id */
    struct map ids[KINDS];
    VEC(const struct shape *) shapes; /* by shape id */
    uint32_t requests_count, node_rules_count;
    struct gpu_kind gpus;
    VEC(struct typical_pod) typical_pods;

    struct map labels_by_text;
    struct map decoded; /* what the decoders have already made, under keys of their own */

    VEC(index_vec) label_holders; /* shape ids, for each label that some shape carries */
    struct map holders_by_label;
};

void catalog_init(struct catalog *catalog);
void catalog_release(struct catalog *catalog);

/* A catalog that starts with all that `base` has, and can be added to.  It copies the indices, and shares the
 * texts, objects and shapes, so `base` must outlive it.  It can name no new resource. */
struct catalog catalog_overlay(const struct catalog *base);

static inline sym catalog_intern(struct catalog *catalog, const char *text)
{
    return symbols_intern(&catalog->symbols, text);
}

static inline const char *catalog_text(const struct catalog *catalog, sym symbol)
{
    return symbols_text(&catalog->symbols, symbol);
}

/* The number of a resource, given out at first use.  An overlay gives NONE for a new one. */
uint32_t catalog_resource(struct catalog *catalog, const char *name);
const char *catalog_resource_name(const struct catalog *catalog, uint32_t resource);

static inline bool catalog_shares_gpus(const struct catalog *catalog)
{
    return catalog->gpus.unit == 1;
}

/* The id of an object, given out at first use. */
uint32_t catalog_id(struct catalog *catalog, enum kind kind, sym namespace, sym name);

/* NONE if no id has been given out. */
uint32_t catalog_find(const struct catalog *catalog, enum kind kind, sym namespace, sym name);

static inline size_t catalog_count(const struct catalog *catalog, enum kind kind)
{
    return catalog->names[kind].len;
}

static inline const char *catalog_node_name(const struct catalog *catalog, uint32_t node)
{
    return catalog_text(catalog, catalog->names[KIND_NODE].at[node].name);
}

/* As people sort names: node-2 comes before node-10. */
static inline int catalog_node_order(const struct catalog *catalog, uint32_t a, uint32_t b)
{
    return strverscmp(catalog_node_name(catalog, a), catalog_node_name(catalog, b));
}

/* "namespace/name", or the bare name, for messages. */
struct full_name {
    char text[320];
};
struct full_name catalog_full_name(const struct catalog *catalog, sym namespace, sym name);

/* The label set written as `text`, which must have the form of `struct labels`. */
const struct labels *catalog_labels(struct catalog *catalog, sym text);

/* The text of a label set with one label added or replaced. */
sym catalog_labels_with(struct catalog *catalog, sym text, const char *key, const char *value);

/* Copy a shape in, giving it an id. */
const struct shape *catalog_add_shape(struct catalog *catalog, const struct shape *shape);

/* The ids of the shapes that carry a label; NULL if none does. */
const index_vec *catalog_shapes_with(const struct catalog *catalog, sym key, sym value);

#endif
