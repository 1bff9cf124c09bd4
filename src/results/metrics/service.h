/* service.h - whom a run served, and how well: the work that it left undone, and each group's wait */
#ifndef RESULTS_METRICS_SERVICE_H
#define RESULTS_METRICS_SERVICE_H

#include "results/metrics/metrics.h"

/* pods.unserved, pods.failed_creates and throughput; and the waits by group. */
void metrics_add_service(struct metrics *metrics, const struct run *run);

#endif
