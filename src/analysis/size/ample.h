/* ample.h - what replays with more than enough nodes of one type show */
#ifndef ANALYSIS_SIZE_AMPLE_H
#define ANALYSIS_SIZE_AMPLE_H

#include "analysis/size/trial.h"

struct ample_result {
    struct allowances allowed;
    int64_t *zone_needs; /* for a resizing_plan */
    bool has_finishing_pods;
    bool misses_at_ceiling;  /* even for the pods that can be served */
    bool is_too_few;         /* even the ceiling leaves pods short of room */
    struct size_trial trial; /* without outages, if `guess` nodes were ample; otherwise zeroed */
};

/* Nodes are ample if they serve every pod.  Try `guess` nodes, and failing that `ceiling`.  Fill in the
 * curve's facts on ample nodes.  Return 0, or -1 with the error set.  Release `out` either way. */
int ample_replay(struct sizer *sizer, const struct pool_type *type, int64_t guess, int64_t ceiling,
                 struct size_curve *curve, struct ample_result *out);
void ample_result_release(struct ample_result *result);

#endif
