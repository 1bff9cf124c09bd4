/* outage.h - lose each zone, node, pool or value of a label in turn, and see which workloads come back
 *
 * The trace is replayed once, up to the instant of the loss.  From there each case goes on in a process of
 * its own, so no other thread may be running.  The demand stays as it is at that instant. */
#ifndef ANALYSIS_SURVIVE_OUTAGE_H
#define ANALYSIS_SURVIVE_OUTAGE_H

#include "analysis/survive/cases.h"

/* Return 0, or -1 with err set.  Release `out` either way. */
int survival_find(const struct survival_request *request, struct survival *out, struct error *err);

enum answer survival_answer(const struct survival *survival);
void survival_release(struct survival *survival);

#endif
