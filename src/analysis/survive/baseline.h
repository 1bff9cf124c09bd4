/* baseline.h - keep a case from being blamed for what would have happened anyway
 *
 * A workload with no pod on the lost nodes may still end short, because it is preempted or evicted.  The
 * baseline, a case in which no node is lost, shows whether the loss is the cause. */
#ifndef ANALYSIS_SURVIVE_BASELINE_H
#define ANALYSIS_SURVIVE_BASELINE_H

#include "analysis/survive/cases.h"

/* Whether some case has such a workload. */
bool baseline_is_needed(const struct survival *survival);

/* Remove those that end no better in the baseline from the cases, and count them in a note. */
void baseline_excuse(const struct outage_case *baseline, const struct catalog *catalog,
                     struct survival *survival);

#endif
