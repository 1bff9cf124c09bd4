/* clocks.h - corrects for clock skew between the logs of several API servers
 *
 * A pod is created before it is bound, is bound before it starts, and starts before it ends.  When two of
 * these events are in different files, they put a bound on the difference between the files' clocks.
 *
 * No clock is shifted unless some effect is logged clearly before its cause.  If a file's shift has close
 * bounds on both sides, the file moves to the middle of them.  Otherwise it moves only as far as it must. */
#ifndef INPUT_READERS_CLOCKS_H
#define INPUT_READERS_CLOCKS_H

#include "input/objects/reader.h"

/* Count an event of the file that is being read, and extend that file's time range to include `time`. */
void reader_count_event(struct reader *reader, usec time);

/* Warn of gaps in the logs, shift those whose clocks disagree, and set the trace's log_from and log_to.  Call
 * this after the last file is read. */
void align_clocks(struct reader *reader);

#endif
