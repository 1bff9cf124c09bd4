/* routing.h - a Policy's `schedulers` list: which pods each scheduler takes, and its own lag and rate limit
 *
 * A pod goes to the first scheduler whose conditions it meets, and otherwise to the one in its
 * schedulerName. */
#ifndef POLICY_COMMON_ROUTING_H
#define POLICY_COMMON_ROUTING_H

#include "decode/decode.h"
#include "run/settings.h"

#define DEFAULT_SCHEDULER "default-scheduler"

struct route {
    sym scheduler;
    bool has_conditions;
    struct selector labels;
    SPAN(sym) namespaces;
    usec cache_lag;
    double qps, burst; /* 0 where the entry does not say */
};

/* If this is zeroed, there are no routes, and pods go by their schedulerName. */
struct routing {
    struct route *at;
    size_t len, cap;
};

extern const struct field route_fields[];

/* Decode an entry that has been checked against route_fields.  Errors are reported through the decoder. */
struct route route_decode(struct decoder *decoder, struct value entry);

/* The name of the scheduler that is to place pods of this shape.  `routing` may be NULL. */
sym routing_destination(const struct routing *routing, const struct shape *shape);

/* NULL if that scheduler is not listed. */
const struct route *routing_find(const struct routing *routing, sym scheduler);

/* Put the scheduler's own rate limit in `settings`, and return its own cache lag. */
usec routing_apply(const struct routing *routing, sym scheduler, struct settings *settings);

/* Add a warning for each route whose conditions match no pod in the catalog. */
void routing_check(const struct routing *routing, const struct catalog *catalog, struct notes *notes);

/* If the document is a Deployment that runs a scheduler without a configuration file, return the scheduler's
 * name.  Otherwise return NULL.  The name is valid for as long as the document is. */
const char *deployed_scheduler_name(struct value document);

#endif
