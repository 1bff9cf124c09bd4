/* release_detection.h - tell from the input which release of Kubernetes its cluster runs */
#ifndef RUN_RELEASE_DETECTION_H
#define RUN_RELEASE_DETECTION_H

#include "model/trace.h"
#include "run/settings.h"

/* Set kubernetes.version from the most trusted sign in the trace, unless it is already set.  Add a note if
 * the version lies outside podsim's table, or if it changes within a log. */
void detect_release(const struct trace *trace, struct settings *settings, struct notes *notes);

/* Whether a scheduler nominates the pod to the node that it has just reserved, as it does from v1.35. */
bool write_announces_binding(const struct catalog *catalog, const struct write *write);

#endif
