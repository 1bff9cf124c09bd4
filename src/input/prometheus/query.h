/* query.h - runs one query against a server, and retries it while the server is busy or the connection breaks
 */
#ifndef INPUT_PROMETHEUS_QUERY_H
#define INPUT_PROMETHEUS_QUERY_H

#include "format/sample_sink.h"
#include "input/prometheus/client.h"

struct query_runner {
    struct prometheus_client *client;
    struct sample_sink sink; /* it may get the same samples again after a retry */
    struct error *err;
    bool has_answered;  /* some query has succeeded, so the server is worth more patience */
    usec waited;        /* in all */
    size_t answer_size; /* of the last query */
};

enum query_outcome {
    QUERY_DONE,
    QUERY_FAILED,
    /* A smaller query may succeed. */
    QUERY_TOO_LARGE,
    QUERY_HAS_TOO_MANY_SERIES,
};

/* Unless the query is done, the runner's error says why, and has no credential in it. */
enum query_outcome query_run(struct query_runner *runner, const char *endpoint,
                             const struct http_parameter *parameters);

#endif
