/* node_history.h - the versions that each node had in a run, in order of time
 *
 *     for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);)
 *         ...at.time, at.node, at.present... */
#ifndef RUN_NODE_HISTORY_H
#define RUN_NODE_HISTORY_H

#include "run/run.h"

/* Set `run`, and zero the rest. */
struct node_history {
    const struct run *run;
    size_t position; /* index in run.changes */

    usec time;
    const struct object *node; /* the new version, or the last version of a removed node */
    bool present;              /* false if the node was removed */
};

/* Advance to the next change to a node.  Return false if there is none up to `until`.  A later call with a
 * later `until` continues from the same position. */
static inline bool node_history_next(struct node_history *history, usec until)
{
    const struct run *run = history->run;
    while (history->position < run->changes.len && run->changes.at[history->position].time <= until) {
        const struct run_change *logged = &run->changes.at[history->position++];
        if (change_node(&logged->change)) {
            history->time = logged->time;
            history->node = logged->change.object;
            history->present = logged->change.type == CHANGE_PUT;
            return true;
        }
    }
    return false;
}

#endif
