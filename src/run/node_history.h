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
    size_t position; /* in the run's changes */

    usec time;
    const struct object *node; /* the new version, or the last one of a node that is removed */
    bool present;              /* false if the node is removed */
};

/* Move to the next change to a node.  False if there is none up to `until`; a later call may go further. */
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
