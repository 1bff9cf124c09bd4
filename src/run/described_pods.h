/* described_pods.h - when it matters that pods are known only from `kubectl describe nodes`
 *
 * That text is enough to tell how much room each node has left.  It is not enough to move its pods, to test
 * rules between pods, or to say whether any pod is Pending. */
#ifndef RUN_DESCRIBED_PODS_H
#define RUN_DESCRIBED_PODS_H

#include "run/run.h"

/* Add an omission to a run that has ended, if it depended on what the text lacks.  Return whether it did. */
bool run_note_described_pods(struct run *run);

bool trace_has_described_pods(const struct trace *trace);

#endif
