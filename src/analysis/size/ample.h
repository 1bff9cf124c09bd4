/* ample.h - what replays with more than enough nodes of one type show */
#ifndef ANALYSIS_SIZE_AMPLE_H
#define ANALYSIS_SIZE_AMPLE_H

#include "analysis/size/trial.h"

struct ample_result {
    struct allowances allowed;
    int64_t *zone_needs; /* for a resizing_plan */
    bool meets;          /* the target holds, at least for the pods that can be served */
    bool is_too_few;     /* even these nodes leave pods short of room */
};

/* Replay with `nodes` nodes, and fill in the curve's facts on ample nodes.  Return 0, or -1 with the error
 * set.  Release `out` either way. */
int ample_replay(struct sizer *sizer, const struct pool_type *type, int64_t nodes, struct size_curve *curve,
                 struct ample_result *out);
void ample_result_release(struct ample_result *result);

#endif
