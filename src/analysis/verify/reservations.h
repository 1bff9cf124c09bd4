/* reservations.h - the nodes that pods held at Permit, and then gave up
 *
 * A gang's member occupies its node in the scheduler's cache while it waits for the others.  From v1.35 the
 * log shows that as a nomination.  Other pods' decisions must be checked with the member on that node. */
#ifndef ANALYSIS_VERIFY_RESERVATIONS_H
#define ANALYSIS_VERIFY_RESERVATIONS_H

#include "policy/recorded/timeline.h"

/* Return the timeline with further entries, which have no event.  They put each such pod on its node, and
 * take it off before the scheduler's next decision about it. */
timeline with_reservations(const struct trace *trace, timeline entries);

#endif
