/* node_lifecycle.h - lose nodes that are chosen while a run goes on */
#ifndef POLICY_NODE_LIFECYCLE_NODE_LIFECYCLE_H
#define POLICY_NODE_LIFECYCLE_NODE_LIFECYCLE_H

#include "engine/controller.h"

/* Begin the outage, whose time must be now.  It must last as long as the run.  Call this from `wake`. */
void node_lifecycle_lose(struct engine *engine, const struct outage *outage);

#endif
