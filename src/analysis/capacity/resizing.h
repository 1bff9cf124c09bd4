/* resizing.h - a trace's demand with one pool replaced by so many nodes of one type, over and over */
#ifndef ANALYSIS_CAPACITY_RESIZING_H
#define ANALYSIS_CAPACITY_RESIZING_H

#include "whatif/node_edits.h"

struct pool_type {
    node_list models;    /* one for each zone */
    node_list permanent; /* the pool's own that last to the end, and were no autoscaler's; zones take turns */
};

struct resizing {
    struct trace *trace;
    struct decoder decoder;
    struct full_name pool;
    node_list members;
    bool others; /* there are nodes outside the pool */
    VEC(struct pool_type) types;
    VEC(struct step) steps; /* as they were */
    task_list tasks;
};

/* The types are the pool's own, and then those of the nodes in `types`, which may be NULL.  `pool` is a query
 * for node_edits_select, or NULL for the only pool.  Return 0, or -1 with err set; end the resizing either
 * way. */
int resizing_begin(struct resizing *resizing, struct trace *trace, const char *pool,
                   const struct trace *types, struct error *err);

/* Keep as many of the type's standing nodes as are wanted, with the pods that are found on them, and add the
 * rest from the start.  Return the pool's nodes, which the caller releases. */
node_list resizing_apply(struct resizing *resizing, size_t type, size_t count);

/* Put the demand back as it was. */
void resizing_end(struct resizing *resizing);

#endif
