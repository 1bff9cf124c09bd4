/* arrivals.h - the nodes, pods and load that arrive in a scenario, without revealing what the policy does
 * with them */
#ifndef REPORT_LESSON_ARRIVALS_H
#define REPORT_LESSON_ARRIVALS_H

#include "analysis/lesson/frames.h"
#include "base/text.h"

struct arrival {
    usec time;
    size_t order;
    struct text text;
};

typedef VEC(struct arrival) arrival_list;

/* In order of time.  Nodes that are there from the start are left out. */
arrival_list arrivals_of(const struct frames *frames);
void arrivals_release(arrival_list *arrivals);

#endif
