/* verify.h - would the policy have done what the recorded scheduler did?
 *
 * Each binding, refusal and preemption is checked against the recorded state just before it, so one
 * difference does not affect later checks.  Differences that upstream's randomness or races can explain are
 * accepted, and counted separately. */
#ifndef ANALYSIS_VERIFY_VERIFY_H
#define ANALYSIS_VERIFY_VERIFY_H

#include "analysis/verify/verification.h"

/* Return 0, or -1 with err set if the trace has no pods or no nodes, or if a plugin or an extender fails.
 * Release the verification in both cases. */
int verify(const struct policy *policy, const struct trace *trace, const struct verify_options *options,
           struct verification *out, struct error *err);

#endif
