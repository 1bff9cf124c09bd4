/* message_compare.h - comparing FailedScheduling messages from different releases of kube-scheduler */
#ifndef ANALYSIS_COMMON_MESSAGE_COMPARE_H
#define ANALYSIS_COMMON_MESSAGE_COMPARE_H

#include <stdbool.h>

/* Whether two messages give the same numbers of nodes for the same reasons.  Two differences between releases
 * are ignored: earlier releases name each taint, and they do not mention ResourceClaims. */
bool refusals_agree(const char *a, const char *b);

#endif
