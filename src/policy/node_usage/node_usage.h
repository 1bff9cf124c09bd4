/* node_usage.h - how hot each node ran: what its pods really used, against its allocatable resources */
#ifndef POLICY_NODE_USAGE_NODE_USAGE_H
#define POLICY_NODE_USAGE_NODE_USAGE_H

#include "run/run.h"

/* Give a finished run the table `node_usage` and its metrics, if its trace has usage. */
void node_usage_measure(struct run *run);

#endif
