/* past.h - the cluster of a stored run, rebuilt at any instant from the results file alone */
#ifndef ANALYSIS_EXPLAIN_PAST_H
#define ANALYSIS_EXPLAIN_PAST_H

#include "policy/recorded/panel.h"
#include "results/db/database.h"

struct past_change {
    usec time;
    uint32_t order;
    bool decided; /* by a scheduler, which acts after everything else at an instant */
    struct change change;
    usec waited, bound; /* of a binding */
};

struct past {
    struct catalog catalog;
    struct policy *policy;
    struct settings settings;
    usec origin;
    VEC(const struct shape *) shapes;
    VEC(struct claim_reach) claims;
    VEC(struct past_change) changes;

    struct database *database;
    int64_t run_id;
    struct run *run; /* for plugins and extenders, which leave in it their failure and their caveats */

    struct panel panel; /* pod ids are the stored ones */
    size_t applied;
};

/* Failure is the database's; release the past either way. */
void past_load(struct past *past, struct database *database, int64_t run_id, struct grants grants);
void past_release(struct past *past);

/* Bring the panel to what a scheduler saw when it woke at that instant. */
void past_seek(struct past *past, usec time);

/* If that pod is one of several that were given nodes at that very instant, as a gang's are, go on to its
 * turn. */
void past_seek_turn(struct past *past, uint32_t pod);

/* Have the run hold what extenders said of this pod, in place of what they said of any other. */
void past_recall(struct past *past, uint32_t pod);

#endif
