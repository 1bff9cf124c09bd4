/* log_gaps.h - finds the periods that are missing from the middle of the logs
 *
 * A log does not number its events, so a gap can only be inferred.  There are two kinds of evidence.  A pod
 * may state that it was created or bound at a time when the logs show no such request.  And between two
 * files, the clock or the cluster's resource version may jump much further than it ever does within a file.
 */
#ifndef INPUT_READERS_LOG_GAPS_H
#define INPUT_READERS_LOG_GAPS_H

#include "input/objects/reader.h"

/* Add a warning for each gap.  Call this after the last file is read, and before any clock is shifted. */
void warn_of_log_gaps(struct reader *reader);

#endif
