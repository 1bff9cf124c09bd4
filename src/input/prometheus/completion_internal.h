/* completion_internal.h - the steps of completion.h */
#ifndef INPUT_PROMETHEUS_COMPLETION_INTERNAL_H
#define INPUT_PROMETHEUS_COMPLETION_INTERNAL_H

#include "input/prometheus/completion.h"

/* The write_identity of the object that owns the write's object, or 0. */
uint64_t owner_identity(const struct catalog *catalog, const struct write *write);

/* Whether the write is a whole object from other input, which may supply what metrics lack.  A manifest with
 * podsim/at is a change instead, and so is one that a client applies. */
bool is_supplement(const struct catalog *catalog, const struct write *write);

/* In completion_specs.c.  Fill in the writes from metrics. */
void supply_specs(struct reader *reader);

/* In completion_overlaps.c.  Where metrics and other input show the same part of the cluster, keep one. */
void drop_overlaps(struct trace *trace);

#endif
