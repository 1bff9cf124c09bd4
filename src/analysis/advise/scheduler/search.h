/* search.h - find the few edits of the user's policy that serve the goal best
 *
 * The search adds one edit at a time.  Among those on offer it chooses by successive halving: all get a few
 * seeds, and the best third go on with twice as many. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_SEARCH_H
#define ANALYSIS_ADVISE_SCHEDULER_SEARCH_H

#include "analysis/advise/scheduler/family.h"

struct search {
    struct candidate best; /* it has no edits if none gains enough */
    size_t tried;
    size_t passed_over;   /* offered, but beyond the limit of one step */
    bool has_no_document; /* no family can edit the configuration of the policy's scheduler */
    const char *refusal;  /* why the last candidate that could not be loaded was refused; or NULL */
};

/* The user's policy, with the default scheduler if it implies that.  NULL on failure, with the error set. */
json_t *documents_of_request(const struct advice_request *request);

/* Return 0, or -1 with the request's error set.  Release `best` in both cases. */
int search_policies(struct experiment *experiment, struct search *search);

#endif
