/* obstacles.h - why an autoscaler, a descheduler or a drain did nothing, from the table `obstacles` */
#ifndef REPORT_TEXT_OBSTACLES_H
#define REPORT_TEXT_OBSTACLES_H

#include "report/text/metric_lines.h"

/* These print lines of a summary, and nothing if nothing was in the way. */
void print_scaling_obstacles(const struct summary *summary);
void print_eviction_obstacles(const struct summary *summary);

/* The obstacles that are about one pod. */
void print_obstacles_of_pod(FILE *out, struct database *database, int64_t run_id, int64_t pod_id);

#endif
