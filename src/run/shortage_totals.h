/* shortage_totals.h - move the parts of waits that the free room could not serve to the cause shortage
 *
 * `lacking` is the resource that is short, or NONE if the pod would get room.  A gang's period counts as a
 * shortage while some of its pods claim room and none of them would get any. */
#ifndef RUN_SHORTAGE_TOTALS_H
#define RUN_SHORTAGE_TOTALS_H

#include "run/run.h"

struct shortage_totals *shortage_totals_open(struct run *run);

/* Give the answer for one part of a pod's wait.  The parts must cover every wait whose cause claims room. */
void shortage_totals_add(struct shortage_totals *totals, struct run_stretch part, uint32_t lacking);

/* Add several parts at once, which lie within `span` and are short for `duration` in all.  Do nothing and
 * return false if one of them might be long enough to become the part that `explain` shows. */
bool shortage_totals_add_brief(struct shortage_totals *totals, struct run_stretch span, usec duration,
                               uint32_t lacking);

/* From `now` on, count the pod among those of its gang that have this answer, or with -1, stop counting it.
 */
void shortage_totals_count(struct shortage_totals *totals, uint32_t pod, uint32_t lacking, int delta,
                           usec now);

/* Finish changing the run, and free the totals. */
void shortage_totals_close(struct shortage_totals *totals);

#endif
