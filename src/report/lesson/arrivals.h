/* arrivals.h - what a scenario asks for and when, which gives away nothing that the policy does */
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

/* In order of time.  The nodes that are there from the start have none. */
arrival_list arrivals_of(const struct frames *frames);
void arrivals_release(arrival_list *arrivals);

#endif
