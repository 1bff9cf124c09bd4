/* catalog.h - everything that a trace interns: strings, resources, object names, labels and shapes
 *
 * Reading the input fills a trace's catalog.  Runs only read that catalog, so any number of runs can share
 * it.  A run that creates nodes or shapes adds them to its own overlay catalog, whose ids continue after the
 * trace's: see run_edit_catalog. */
#ifndef MODEL_CATALOG_H
#define MODEL_CATALOG_H

#include "model/node.h"
#include "model/object.h"
#include "model/selection/label_index.h"
#include "model/shape.h"

struct object_name {
    sym namespace, name;
};

/* The resource that counts as GPUs: GPU_MILLI if the trace names it, or else a resource such as
 * nvidia.com/gpu. */
struct gpu_kind {
    uint32_t resource; /* or NONE */
    int64_t unit;      /* thousandths of a GPU in one unit of the resource */
};

/* See model/typical_pods.h. */
struct typical_pod {
    const struct shape *shape; /* the shape of one pod of this kind */
    const struct node_rules *rules;
    int64_t cpu, gpu; /* requests, in thousandths */
    int64_t pods;
};

struct catalog {
    const struct catalog *base; /* the catalog that this overlay extends, or NULL */
    struct symbols symbols;
    struct arena arena; /* holds everything decoded */
    sym hostname_key, zone_key, cordon_key;

    VEC(sym) resources;
    VEC(struct object_name) names[KINDS]; /* by object id */
    struct map ids[KINDS];
    struct map node_ranks;            /* see catalog_node_rank */
    VEC(const struct shape *) shapes; /* by shape id */
    uint32_t requests_count, node_rules_count;
    struct gpu_kind gpus;
    VEC(struct typical_pod) typical_pods;

    struct map labels_by_text;
    struct map decoded; /* the decode functions' cache; see enum memo for its keys */

    struct label_index shapes_by_label;
};

void catalog_init(struct catalog *catalog);
void catalog_release(struct catalog *catalog);

/* Create a catalog that starts with everything in `base`, and can be added to.  It copies the indices but
 * shares the texts, objects and shapes, so `base` must outlive it.  Resources cannot be added to an
 * overlay. */
struct catalog catalog_overlay(const struct catalog *base);

static inline sym catalog_intern(struct catalog *catalog, const char *text)
{
    return symbols_intern(&catalog->symbols, text);
}

static inline const char *catalog_text(const struct catalog *catalog, sym symbol)
{
    return symbols_text(&catalog->symbols, symbol);
}

/* Return a resource's number, assigning one at first use.  An overlay returns NONE for a new resource. */
uint32_t catalog_resource(struct catalog *catalog, const char *name);
const char *catalog_resource_name(const struct catalog *catalog, uint32_t resource);

/* Whether the resource has a domain of its own, as nvidia.com/gpu has. */
static inline bool is_extended_resource(const struct catalog *catalog, uint32_t resource)
{
    const char *name = resource < FIRST_SCALAR ? "" : catalog_resource_name(catalog, resource);
    return strchr(name, '/') && !strstr(name, "kubernetes.io/");
}

static inline bool catalog_shares_gpus(const struct catalog *catalog)
{
    return catalog->gpus.unit == 1;
}

/* Return an object's id, assigning one at first use. */
uint32_t catalog_id(struct catalog *catalog, enum kind kind, sym namespace, sym name);

/* Return an object's id, or NONE if it has none yet. */
uint32_t catalog_find(const struct catalog *catalog, enum kind kind, sym namespace, sym name);

static inline size_t catalog_count(const struct catalog *catalog, enum kind kind)
{
    return catalog->names[kind].len;
}

static inline const char *catalog_node_name(const struct catalog *catalog, uint32_t node)
{
    return catalog_text(catalog, catalog->names[KIND_NODE].at[node].name);
}

/* Compare two nodes by name in natural order, so that node-2 comes before node-10. */
static inline int catalog_node_order(const struct catalog *catalog, uint32_t a, uint32_t b)
{
    return strverscmp(catalog_node_name(catalog, a), catalog_node_name(catalog, b));
}

/* "namespace/name", or the bare name, for messages. */
struct full_name {
    char text[320];
};
struct full_name catalog_full_name(const struct catalog *catalog, sym namespace, sym name);

/* Return the label set for `text`, which must be "key=value,key=value", sorted by key. */
const struct labels *catalog_labels(struct catalog *catalog, sym text);

/* The text of a label set with one label added or replaced. */
sym catalog_labels_with(struct catalog *catalog, sym text, const char *key, const char *value);

/* Copy a shape into the catalog, and give the copy an id. */
const struct shape *catalog_add_shape(struct catalog *catalog, const struct shape *shape);

/* Set `ids` to the shapes that the selector selects in the namespace, which may be ANY_NAMESPACE.  They are
 * in ascending order. */
void catalog_select_shapes(const struct catalog *catalog, sym namespace, const struct selector *selector,
                           index_vec *ids);

/* The order that breaks ties between nodes.  It is the order of their ids, unless a controller has ranked the
 * nodes that it creates.  One that also tries nodes out should do so, or its trials would decide later ties.
 */
static inline uint64_t catalog_node_rank(const struct catalog *catalog, uint32_t node)
{
    uint64_t rank = (uint64_t)map_get(&catalog->node_ranks, node);
    return rank ? rank : node;
}

/* Rank a node that has just got its id after all unranked nodes, by group and then by position. */
void catalog_rank_node(struct catalog *catalog, uint32_t node, uint32_t group, uint32_t position);

#endif
