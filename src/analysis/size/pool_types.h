/* pool_types.h - a pool's nodes, and the nodes of each type with which it could be filled */
#ifndef ANALYSIS_SIZE_POOL_TYPES_H
#define ANALYSIS_SIZE_POOL_TYPES_H

#include "whatif/node_room.h"

enum capacity_type { ON_DEMAND, SPOT, CAPACITY_TYPES };

/* What a new node is made from. */
struct node_model {
    const struct object *original; /* for node_edits_copy; it has the name of one of the pool's nodes */
    const struct object *example;  /* a copy of it */
    task_list daemons;             /* as node_edits_daemons gives them */
};

struct zone_models {
    struct node_model of[CAPACITY_TYPES];
};

struct pool_type {
    struct full_name name;
    bool is_in_pool;
    VEC(struct zone_models) models; /* in the order of the pool's zones */
    int64_t present;  /* the pool's nodes of this type that stay to the end, and that no autoscaler added */
    node_list usable; /* those of them that can take pods, by name */
};

static inline const struct object *pool_type_example(const struct pool_type *type)
{
    return type->models.at[0].of[ON_DEMAND].example;
}

/* The pool is spread over its zones.  If the values of another label are to be lost in turn, each counts as a
 * zone of its own.  A value is NONE for nodes without the label. */
struct pool_zone {
    sym name, other_value;
};

struct pool_question {
    const char *query;         /* for node_edits_select, or NULL if there is only one pool */
    const struct trace *types; /* nodes of types to try after the pool's own, or NULL */
    const char *other_label;   /* see struct pool_zone; or NULL */
};

struct pool_types {
    struct full_name pool;
    node_list members;
    struct map is_member; /* by node */
    bool has_others;      /* there are nodes outside the pool */
    sym other_key;
    VEC(struct pool_zone) zones;
    int64_t present;   /* the sum over the types */
    double spot_share; /* of the members */
    VEC(struct pool_type) types;
};

/* Return 0, or -1 with the decoder's error set.  Release `out` either way. */
int pool_types_find(struct trace *trace, struct decoder *decoder, const struct pool_question *question,
                    struct pool_types *out);
void pool_types_release(struct pool_types *pool);

/* The index of the node's zone among the pool's zones, or NONE. */
uint32_t pool_zone_of(const struct pool_types *pool, const struct catalog *catalog,
                      const struct object *node);

struct full_name pool_zone_name(const struct catalog *catalog, struct pool_zone zone);

/* The node, with the labels that its cloud would give it under that capacity type. */
const struct object *node_with_capacity_type(struct catalog *catalog, const struct object *node,
                                             enum capacity_type capacity);

/* The node, with `value` in the label `key` and in every label that repeated that label's value. */
const struct object *node_with_label(struct catalog *catalog, const struct object *node, const char *key,
                                     const char *value);

#endif
