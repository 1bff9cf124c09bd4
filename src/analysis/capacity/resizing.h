/* resizing.h - editing a trace's demand so that one pool has a given number of nodes of one type */
#ifndef ANALYSIS_CAPACITY_RESIZING_H
#define ANALYSIS_CAPACITY_RESIZING_H

#include "whatif/node_edits.h"

struct pool_type {
    node_list models; /* a node to copy for each zone */
    /* The pool's nodes of this type that stay to the end and that no autoscaler added.  The order alternates
     * between zones. */
    node_list permanent;
};

struct resizing {
    struct trace *trace;
    struct decoder decoder;
    struct full_name pool;
    node_list members;
    bool others; /* there are nodes outside the pool */
    VEC(struct pool_type) types;
    VEC(struct step) steps; /* the original steps; `tasks` holds the original tasks */
    task_list tasks;
};

/* The types to try are the pool's own, followed by those of the nodes in `types`, which may be NULL.  `pool`
 * is a query for node_edits_select, or NULL if there is only one pool.  Return 0, or -1 with err set.  Call
 * resizing_end in both cases. */
int resizing_begin(struct resizing *resizing, struct trace *trace, const char *pool,
                   const struct trace *types, struct error *err);

/* Give the pool `count` nodes of one type.  Permanent nodes of that type are kept, with the pods already
 * running on them, and any further nodes are added from the start.  Return the pool's nodes, in a list that
 * the caller releases. */
node_list resizing_apply(struct resizing *resizing, size_t type, size_t count);

/* Restore the original demand, and release the resizing. */
void resizing_end(struct resizing *resizing);

#endif
