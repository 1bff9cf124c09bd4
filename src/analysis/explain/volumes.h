/* volumes.h - say which claim or volume keeps a pod from the nodes, and why */
#ifndef ANALYSIS_EXPLAIN_VOLUMES_H
#define ANALYSIS_EXPLAIN_VOLUMES_H

#include "base/text.h"
#include "model/cluster_state.h"
#include "run/run.h"

/* Append clauses that each start with "; ".  Nothing is written unless volumes bear on `plugin`.
 * `run` gives the names of other pods. */
void describe_volumes(const struct cluster *cluster, const struct run *run, const struct shape *shape,
                      const char *plugin, struct text *out);

/* The same for one node that the plugin refused, where there is more to say than the plugin's reason. */
void describe_volumes_on(const struct cluster *cluster, const struct shape *shape, const char *plugin,
                         uint32_t node, struct text *out);

#endif
