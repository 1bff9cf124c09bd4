/* message_compare.h - comparing FailedScheduling messages from different releases of kube-scheduler */
#ifndef ANALYSIS_COMMON_MESSAGE_COMPARE_H
#define ANALYSIS_COMMON_MESSAGE_COMPARE_H

#include <stdbool.h>

/* Whether podsim's message and a recorded one give the same numbers of nodes for the same reasons.  Wording
 * is ignored, because the recording may be of a release that podsim lacks or has guessed, or of a vendor's
 * build. Releases also differ in where they look for victims.  That is ignored too, unless
 * `release_is_known`. */
bool refusals_agree(const char *own, const char *recorded, bool release_is_known);

#endif
