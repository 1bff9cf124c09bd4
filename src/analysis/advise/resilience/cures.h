/* cures.h - find, for many objects at once, the mildest patch that cures each one's fault
 *
 * A fault finder replays the input, with or without a patch, and reports on every object that it examines.
 * The first cure of every faulty object is tried in one replay, then the second of those that are still
 * faulty, and so on.  A few cured objects get an item each, and more get one item together.  A last replay
 * confirms each item's own file. */
#ifndef ANALYSIS_ADVISE_RESILIENCE_CURES_H
#define ANALYSIS_ADVISE_RESILIENCE_CURES_H

#include "analysis/advise/check.h"
#include "analysis/advise/patches.h"

enum { MOST_CURES = 4 };

struct cure {
    json_t *patch;
    const char *change;   /* what follows "The patch", as in "sets maxUnavailable to 1" */
    const char *drawback; /* whole sentences, or NULL */
};

/* What a replay found of one object.  Its texts last as long as the findings. */
struct observation {
    const char *subject;
    enum kind kind;
    bool is_faulty;
    bool recreates;       /* its strategy is Recreate; observation_patch sets this */
    bool has_other_cause; /* than the one that the cures remove; a cure that gains this much has worked */
    bool is_in_doubt;     /* the fault may be only the model's */
    const char *fault;    /* whole sentences that name the object */
    const char *hint;     /* whole sentences for the case that no cure works; or NULL */
    int64_t count, of;    /* the check's measure, as in 12 of 18 */
    int64_t waiting;      /* its pods without a node; a cure must not add to them */
    double share;         /* of the cluster that the fault affects */
    struct proof proof;
    struct cure cures[MOST_CURES]; /* the mildest first; a NULL patch ends them */
    const char *cost;              /* whole sentences on a drawback that this replay measured; or NULL */
};

struct survey {
    VEC(struct observation) observations;
    struct effect whole; /* a measure of the whole cluster, with its value in `after`; or zeroed */
};

bool survey_has_fault(const struct survey *survey);

struct fault_finder {
    /* `patch` is NULL in the first call, which also says what the check looked at.  Return 0, or -1 with the
     * request's error set. */
    int (*run)(struct adviser *adviser, const char *patch, struct survey *survey);
    const char *measure; /* of `count` */
    enum risk risk;
    /* A title is its first part, the subject, and its second part. */
    const char *title[2];
    const char *noun; /* for the subject of several objects, such as "budgets" */
};

/* Add the items and the gaps.  A replay that fails is a gap too. */
void find_cures(struct adviser *adviser, const struct fault_finder *finder);

/* This takes over the cure's patch. */
void observation_add_cure(struct observation *observation, struct cure cure);

/* Add a cure that changes a workload's template.  A Deployment's rollout may have no room for a further pod,
 * so it gets a second form of the cure, which lets the rollout stop an old pod first. */
void observation_add_rollout(struct observation *observation, struct findings *findings, struct cure cure);

/* patch_of for an object of the input.  NULL if `write` is NULL, or if an operator owns the object and so
 * would undo the patch; `hint` then says so. */
json_t *observation_patch(struct observation *observation, struct findings *findings,
                          const struct catalog *catalog, const struct write *write);

#endif
