/* value.h - one scale, from 0 to 100, on which to rank risks, waits and money
 *
 * Each kind of gain has a range, and its place in the range grows with its share of what the cluster has:
 *
 *   60 to 100   work is stuck or is being disrupted now
 *   50 to 90    maintenance is blocked, or a loss of nodes does lasting harm
 *   10 to 90    waits, evictions or money: a quarter saved is worth 50
 *   20 to 50    a loss of nodes does harm that passes, or growth meets a limit */
#ifndef ANALYSIS_ADVISE_VALUE_H
#define ANALYSIS_ADVISE_VALUE_H

#include <math.h>

enum { HOURS_IN_MONTH = 730 };

enum risk { RISK_PASSING, RISK_LASTING, RISK_PRESENT };

static inline double value_between(double least, double most, double share)
{
    return least + (most - least) * sqrt(fmin(1, fmax(0, share)));
}

/* `share` is that of the cluster's pods or nodes which the fault affects. */
static inline double value_of_risk(enum risk risk, double share)
{
    return risk == RISK_PRESENT   ? value_between(60, 100, share)
           : risk == RISK_LASTING ? value_between(50, 90, share)
                                  : value_between(20, 50, share);
}

/* For the whole cluster's cost, or its number of nodes or of evictions. */
static inline double value_of_saving(double before, double after)
{
    return value_between(10, 90, before > 0 ? (before - after) / before : 0);
}

/* For mean waits in seconds.  Everything is taken to last a minute anyway, so that halving a wait of one
 * second is worth little. */
static inline double value_of_shorter_wait(double before, double after)
{
    return value_of_saving(before + 60, after + 60);
}

#endif
