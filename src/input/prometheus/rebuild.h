/* rebuild.h - turns gathered samples into the writes of a snapshot, or of a snapshot and a log
 *
 * Every source of metrics takes this path, so equal samples give equal writes. */
#ifndef INPUT_PROMETHEUS_REBUILD_H
#define INPUT_PROMETHEUS_REBUILD_H

#include "input/objects/reader.h"

/* Add the writes and the usage for the reader's metrics, if it has any.  Call this after the last file is
 * read.  Return 0, or -1 with the decoder's error set. */
int rebuild_from_metrics(struct reader *reader);

#endif
