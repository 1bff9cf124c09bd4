/* routing.h - the `schedulers` of a Policy: which pods each takes, and what it has of its own
 *
 * A pod goes to the first scheduler whose conditions it meets, and otherwise to the one that it names. */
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
    double qps, burst; /* 0 where it does not say */
};

/* A zeroed one has no routes, and pods go by name. */
struct routing {
    struct route *at;
    size_t len, cap;
};

extern const struct field route_fields[];

/* From an entry that has been through route_fields.  Failure is the decoder's. */
struct route route_decode(struct decoder *decoder, struct value entry);

/* The name of the scheduler that is to place pods of this shape.  `routing` may be NULL. */
sym routing_destination(const struct routing *routing, const struct shape *shape);

/* NULL if that scheduler is not listed. */
const struct route *routing_find(const struct routing *routing, sym scheduler);

/* Put that scheduler's own request limit in its settings, and return its own cache lag. */
usec routing_apply(const struct routing *routing, sym scheduler, struct settings *settings);

/* Count a warning for each route whose conditions send it no pod of the catalog's. */
void routing_check(const struct routing *routing, const struct catalog *catalog, struct notes *notes);

/* If the document is a Deployment that runs a scheduler with no configuration file, the name that it answers
 * to; else NULL.  Good for as long as the document is. */
const char *deployed_scheduler_name(struct value document);

#endif
