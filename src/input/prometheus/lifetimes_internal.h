/* lifetimes_internal.h - what building lifetimes and looking into them share */
#ifndef INPUT_PROMETHEUS_LIFETIMES_INTERNAL_H
#define INPUT_PROMETHEUS_LIFETIMES_INTERNAL_H

#include "input/prometheus/lifetimes.h"

/* The key of `by_name`. */
uint64_t lifetime_name_key(enum kind kind, const char *namespace, const char *name);

/* How many of the sorted spans begin by `time`. */
size_t spans_up_to(const struct sample_span *spans, size_t count, usec time);

#endif
