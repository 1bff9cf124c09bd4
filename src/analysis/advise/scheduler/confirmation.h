/* confirmation.h - whether a change that the search chose is a real gain, and what it makes worse
 *
 * Two kinds of luck can flatter a change: that of the seeds, and that of the trace.  So the gain must hold in
 * the parts that the search did not see, both from seed to seed and from part to part.  podsim-advise(1)
 * states the rule. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_CONFIRMATION_H
#define ANALYSIS_ADVISE_SCHEDULER_CONFIRMATION_H

#include "analysis/advise/scheduler/experiment.h"

enum confirmation {
    CONFIRMED,
    NO_GAIN,      /* over the whole trace, the gain is too small or within noise, or less work is done */
    MAY_BE_CHANCE /* there is a gain over the whole trace, but the unseen parts do not bear it out */
};

/* Replay the change and the user's policy with the fresh seeds, and judge it.  `changed` has only its policy
 * and trace.  A gain in the goal's sum below `least_sum` does not count.  Return 0, or -1 with the request's
 * error set. */
int confirm(struct experiment *experiment, struct series *changed, double least_sum, enum confirmation *out);

/* The share by which a replayed change lowers the goal's sum, from that part on. */
double confirmed_gain(const struct experiment *experiment, const struct series *changed, size_t first_part);

/* An item with the effects, the measured drawbacks and the value of a replayed change.  The effects are means
 * over the first `seeds_shown` seeds. */
struct advice confirmed_advice(const struct experiment *experiment, const struct series *changed,
                               size_t seeds_shown);

#endif
