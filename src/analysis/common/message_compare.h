/* message_compare.h - refusals as different releases of kube-scheduler word them */
#ifndef ANALYSIS_COMMON_MESSAGE_COMPARE_H
#define ANALYSIS_COMMON_MESSAGE_COMPARE_H

#include <stdbool.h>

/* Whether two messages give the same counts of nodes for the same reasons.  Earlier releases name each taint,
 * and say nothing of device claims. */
bool refusals_agree(const char *a, const char *b);

#endif
