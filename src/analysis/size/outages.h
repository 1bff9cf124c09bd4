/* outages.h - whether a size of the pool outlasts the loss of each zone, node or other domain in turn */
#ifndef ANALYSIS_SIZE_OUTAGES_H
#define ANALYSIS_SIZE_OUTAGES_H

#include "analysis/size/trial.h"

bool survives_each_node(const struct size_request *request);
bool survives_each_zone(const struct size_request *request);

/* The label whose values are lost in turn, unless that is the zone's or the node's name; otherwise NULL. */
const char *survived_label(const struct size_request *request);

/* Return 0, or -1 with the error set if the cluster has no such domains to lose, or too many. */
int outages_check_request(const struct sizer *sizer);

/* When to lose nodes, going by a run without an outage: at its end for a snapshot, and otherwise late in
 * the last period in which its services, or without any its jobs, request the most. */
usec outages_time(const struct run *run);

/* Lose each domain in turn, in the trace as it is arranged, and judge as `podsim survive` does.  Add to
 * `failed` the workloads that stay shorter of pods than `excused` allows their name_key, the worst first. The
 * notes get what is left in doubt.  Return 0, or -1 with the error set. */
int outages_replay(struct sizer *sizer, usec time, const struct map *excused, waiting_list *failed,
                   struct notes *notes);

#endif
