/* message_compare.h - comparing FailedScheduling messages from different releases of kube-scheduler */
#ifndef ANALYSIS_COMMON_MESSAGE_COMPARE_H
#define ANALYSIS_COMMON_MESSAGE_COMPARE_H

#include <stdbool.h>

/* Whether podsim's message and a recorded one give the same numbers of nodes for the same reasons.  Earlier
 * releases word and punctuate the reasons differently, and say less about preemption; that is ignored. */
bool refusals_agree(const char *own, const char *recorded);

#endif
