/* pod_facts.h - read a pod's spec and annotations for what only a descheduler wants of them */
#ifndef POLICY_DESCHEDULER_POD_FACTS_H
#define POLICY_DESCHEDULER_POD_FACTS_H

#include "format/value.h"
#include "policy/descheduler/pod_index.h"

/* The catalog is only read.  `annotations` is JSON, or empty. */
struct pod_facts pod_facts_read(struct parser *parser, const struct catalog *catalog,
                                const struct pod_spec *spec, sym annotations);

#endif
