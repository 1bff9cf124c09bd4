/* observed_run.h - run a trace under a policy, with one further controller that the caller owns */
#ifndef POLICY_OBSERVED_RUN_H
#define POLICY_OBSERVED_RUN_H

#include "policy/component/policy.h"

/* The controller's `destroy` must not free it. */
struct observer {
    struct controller controller;
    struct engine *engine; /* set before the run begins */
};

/* Like policy_run, for a simulated policy.  With an observer, a trace needs neither nodes nor pods. */
struct run *policy_run_observed(const struct policy *policy, const struct trace *trace,
                                const struct replay_options *options, struct observer *observer,
                                struct error *err);

#endif
