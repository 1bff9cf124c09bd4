/* outages.h - whether a size of the pool outlasts the loss of each zone, node or other domain in turn */
#ifndef ANALYSIS_SIZE_OUTAGES_H
#define ANALYSIS_SIZE_OUTAGES_H

#include "analysis/size/trial.h"

struct outage_cases {
    usec time; /* the last instant at which the services request the most */
    index_vec
        values; /* of the label, for the domains that then have a service's pod; for nodes, their names */
};

bool survives_each_node(const struct size_request *request);
bool survives_each_zone(const struct size_request *request);

/* Return 0, or -1 with the error set if the cluster has no such domains to lose, or too many. */
int outages_check_request(const struct sizer *sizer);

/* From a run without an outage.  The caller releases `values`. */
struct outage_cases outages_plan(const struct sizer *sizer, const struct run *run);

/* Add to `failed` the services that do not return to the ready count that they had, unless they are in the
 * set `excused`.  If `stops_early`, stop after the first outage that has some.  The notes get the runs'
 * omissions.  Return 0, or -1 with the error set. */
struct outage_test {
    const struct trial_plan *plan;
    const struct outage_cases *cases;
    const struct map *excused;
    bool stops_early;
};

int outages_replay(struct sizer *sizer, const struct outage_test *test, waiting_list *failed,
                   struct notes *notes);

#endif
