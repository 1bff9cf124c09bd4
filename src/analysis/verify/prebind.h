/* prebind.h - date a binding from the scheduler's first write for the pod's claims
 *
 * A scheduler that has chosen a node first has the pod's claims bound, and binds the pod seconds later.  Its
 * choice must be checked against the cluster as it was before all that. */
#ifndef ANALYSIS_VERIFY_PREBIND_H
#define ANALYSIS_VERIFY_PREBIND_H

#include "policy/recorded/timeline.h"

/* Return the timeline, with such bindings moved before those writes. */
timeline with_bindings_before_prebind(const struct trace *trace, timeline entries);

#endif
