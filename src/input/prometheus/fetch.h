/* fetch.h - fetches the series that a trace needs from a server with Prometheus' HTTP API
 *
 * By default the queries ask for the samples as they were scraped, so the result equals that of a dump.  Each
 * query covers a part of the time and of the series.  A part is halved when the server refuses it. */
#ifndef INPUT_PROMETHEUS_FETCH_H
#define INPUT_PROMETHEUS_FETCH_H

#include "base/progress.h"
#include "input/objects/reader.h"
#include "input/prometheus/client.h"

struct prometheus_source {
    struct prometheus_client *client;
    usec from, to; /* since 1970 */
    usec step;     /* if not 0, fetch only each series' last sample in each period of this length */
};

/* Add the samples to the reader's store of metrics.  Return 0, or -1 with the decoder's error set. */
int prometheus_fetch(struct reader *reader, const struct prometheus_source *source,
                     const struct progress *progress);

#endif
