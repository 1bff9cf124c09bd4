/* loss_time.h - when to lose the nodes, if the user does not say */
#ifndef ANALYSIS_SURVIVE_LOSS_TIME_H
#define ANALYSIS_SURVIVE_LOSS_TIME_H

#include "analysis/survive/cases.h"

/* A snapshot alone is judged as it was taken.  Any other input is replayed first, to find when its services
 * have come up after its last change; if no pod runs then, the answer is its busiest moment.  Return NEVER on
 * failure, with err set. */
usec usual_loss_time(const struct survival_request *request, struct error *err);

/* The same, for a caller that has replayed the trace to its natural end. */
usec usual_loss_time_of_run(const struct run *run);

#endif
